import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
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

/** Takes the mod out of the installed plugin, as where Claude Code loads none. The orchestrator then starts each agent. */
export function removeMod({ home }) {
  for (const path of readdirSync(home, { recursive: true }).filter((name) => name.endsWith('hooks/hooks.json'))) {
    const { hooks } = JSON.parse(readFileSync(join(home, path), 'utf8'));
    writeFileSync(join(home, path), JSON.stringify({ hooks }));
  }
}

/** Auto mode's classifier wants its answer in one piece, and the scripted model only streams. Gives those requests. */
export async function answerAutoMode({ env, model }, verdict) {
  const reviews = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    if (!body || JSON.parse(body).stream) {
      const response = await fetch(model.url + incoming.url, { method: incoming.method, body: body || undefined });
      outgoing.writeHead(response.status, { 'content-type': 'text/event-stream' });
      return outgoing.end(await response.text());
    }
    reviews.push(body);
    const usage = { input_tokens: Math.ceil(body.length / 4), output_tokens: 10 };
    const message = { id: 'review', type: 'message', role: 'assistant', model: JSON.parse(body).model, usage };
    outgoing.writeHead(200, { 'content-type': 'application/json' });
    outgoing.end(JSON.stringify({ ...message, stop_reason: 'end_turn', content: [{ type: 'text', text: verdict }] }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.address().port}`;
  return reviews;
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
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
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
