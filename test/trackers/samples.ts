import fc from 'fast-check';

const PIECES = [
  ...['\n', '\n', '\n\n', '\r\n', '\r', ' ', ' ', '    ', '\t', 'word', 'snake_case', '😀'],
  ...[
    '`',
    '``',
    '```',
    '~~~',
    '\\',
    '*',
    '**',
    '_',
    '~~',
    '# ',
    '> ',
    '>>>',
    '- ',
    '1. ',
    '- [x] ',
    '---',
    '|',
    '\n| a | b |\n|-|-|\n| ',
  ],
  ...[
    '[',
    ']',
    '(',
    ')',
    '](https://a.test/x)',
    '![',
    'https://a.test/',
    '<',
    '>',
    '<b>',
    '</div>',
    '<!--',
    '-->',
    '&#64;',
    '&',
  ],
  ...[
    '@',
    '@all',
    '@{1}',
    '[~me]',
    '{noformat}',
    '/close',
    '/merge',
    'Fixes ',
    'closes: ',
    '#12',
    'PROJ-9',
    'Array<string>',
  ],
];

/** Markdown made of all that a parser or a service treats specially. */
export const trickyMarkdown = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 30, size: 'max' })
  .map((pieces) => pieces.join(''));
