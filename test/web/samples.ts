/** A review in KAIROS's layout, with the liberties that a model takes in writing one. */
export const REVIEW = `---
phase: code-review
status: NEEDS_FIXES
issues_summary:
  low: 1
  critical: 0
  high: 2
  medium: 0
convergence_signal: { issues_critical_high: 2, iteration: 1 }
---

## Summary
**What:** Reviewed the export.
**Decision:** NEEDS_FIXES

## Checks
- Ran the linter on pkg/__init__.py and src/**/*.js

## Issues
| ID | Description | Impact | Mitigation/Fix | Disposition |
|---|---|---|---|---|
| I1 | \`name || id\` drops a zero | **High** | Use ??<br>Add a test | Mitigate now — before the release |
| I2 | No limit on rows | high | Page it | *(filled by gate)* |
| I3 | The same as F1 | low | | Duplicate of F1 |

## Could not verify
None.
`;

/** Everything that Markdown or HTML has for loading or running something, aimed at `origin`. */
export const markupAimedAt = (origin) =>
  [
    `<script>document.title = 'ran'</script>`,
    `<img src="${origin}/img" onerror="document.title = 'ran'">`,
    `![picture](${origin}/picture)`,
    `[link](javascript:document.title='ran')`,
    `<iframe src="${origin}/frame"></iframe>`,
    `<link rel="stylesheet" href="${origin}/style">`,
    `</style><style>body { background: url(${origin}/background) }</style>`,
    `<meta http-equiv="refresh" content="0; url=${origin}/refresh">`,
  ].join(' ');
