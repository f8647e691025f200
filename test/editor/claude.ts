import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { scratch, writeFiles } from '../support/project.ts';
import { createScriptedProject, SAMPLE } from '../support/run.ts';

const PACKAGE = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/package.json`;
const PROGRAM = join(dirname(createRequire(import.meta.url).resolve(PACKAGE)), 'claude');

export const claudeHost = (prefix = 'mcp__plugin_kairos_kairos__') => ({
  tool: (name, input) => ({ name: prefix + name, input }),
  agent: ({ agent, prompt, continued }) =>
    continued
      ? { name: 'SendMessage', input: { to: continued, summary: 'Kairos step', message: prompt } }
      : {
          name: 'Agent',
          input: { description: 'Kairos step', subagent_type: agent, prompt },
        },
});

export const ORCHESTRATOR = ['--agent', 'kairos:orchestrator-agent'];

/** With `-p` nobody sees a form, so a hook of the person's own picks the first decision. */
export function approveEveryForm(project) {
  const script = `const { requested_schema: { properties } } = JSON.parse(require('fs').readFileSync(0));
    const content = { decision: properties.decision.enum[0] };
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', action: 'accept', content } }));`;
  const hooks = { Elicitation: [{ hooks: [{ type: 'command', command: 'node ~/approve.cjs' }] }] };
  writeFiles(project.home, { 'approve.cjs': script, '.claude/settings.json': JSON.stringify({ hooks }) });
}

/** A project with the real Claude Code on its PATH, on a scripted model. Kairos itself has no account. */
export async function claudeProject(script, files = SAMPLE, options = {}) {
  const bin = scratch();
  symlinkSync(PROGRAM, join(bin, 'claude'));
  const project = await createScriptedProject(script, files, options);
  delete project.env.KAIROS_SCRIPTED_MODEL;
  Object.assign(project.env, {
    PATH: `${bin}:${project.env.PATH}`,
    ANTHROPIC_BASE_URL: project.model.url,
    ANTHROPIC_AUTH_TOKEN: 'dummy',
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '60000',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  });
  writeFiles(project.home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      projects: { [project.root]: { hasTrustDialogAccepted: true } },
    }),
  });
  function claude(...args) {
    const running = promisify(execFile)(PROGRAM, args, { cwd: project.root, env: project.env });
    running.child.stdin.end();
    return running.then(({ stdout }) => stdout);
  }
  return Object.assign(project, { claude });
}
