import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { tryGit } from '../../workspace/git.ts';
import { pathWithin, refusal } from '../confinement.ts';
import type { AgentCall, AgentTool } from '../../engine/host.ts';

const MAX_ANSWER = 60_000;
const MAX_FILE_BYTES = 20_000_000;
const MAX_LINE = 2000;
const MAX_HITS = 250;

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  call: (input: z.infer<z.ZodObject<Shape>>) => string | Promise<string>,
): AgentTool {
  return { name, description, input: z.object(shape), call: async (input) => call(input as never) };
}

function firstOf(lines: string[], count: number, advice: (shown: number) => string): string {
  const shown: string[] = [];
  let size = 0;
  for (const line of lines.slice(0, count)) {
    shown.push(line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line);
    size += Math.min(line.length, MAX_LINE);
    if (size > MAX_ANSWER) break;
  }
  const rest = lines.length - shown.length;
  return [...shown, ...(rest > 0 ? [`[${rest} more lines. ${advice(shown.length)}]`] : [])].join('\n');
}

function textAt(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('That is not a file of at most 20 MB.');
  // Decoding that replaced bytes would damage the file at the next edit.
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
}

/** File tools for hosts whose own can't be confined path by path. They are all the agent has to reach the worktree. */
export function fileTools(call: AgentCall): AgentTool[] {
  function allowed(access: 'read' | 'write', path: string): string {
    const refused = refusal(call, access, path);
    if (refused) throw new Error(refused);
    call.onActivity({ kind: access === 'read' ? 'reads' : 'edits', text: pathWithin(call.cwd, path) ?? path });
    return resolve(call.cwd, path);
  }

  async function hits(args: string[], separator: string, glob = '**', place = '.'): Promise<string> {
    const refused = refusal(call, 'read', place);
    if (refused) throw new Error(refused);
    const folder = pathWithin(call.cwd, place) || '.';
    const { exitCode, stdout, stderr } = await tryGit(call.cwd, ['--literal-pathspecs', ...args, '--', folder]);
    if (exitCode > 1) throw new Error(stderr);
    const isMatch = picomatch(glob, { dot: true, basename: !glob.includes('/') });
    const matches = (path: string) => isMatch(path) || isMatch(relative(folder, path));
    const found = stdout
      .toString()
      .split(separator)
      .flatMap((row) => {
        const [path, ...rest] = row.split('\0');
        return path && matches(path) && !refusal(call, 'read', path) ? [path, ...rest].join(':') : [];
      });
    return firstOf(found, MAX_HITS, () => 'Narrow the search.') || 'Nothing matches.';
  }

  const path = z.string().describe("Relative to the project's root");
  const within = z.string().optional().describe('A file or folder to look in, even one that git ignores');
  const count = z.int().min(1).optional();
  const reading = [
    tool(
      'read',
      'Reads a text file, with line numbers. `offset` is the first line.',
      { path, offset: count, limit: count },
      (input) => {
        const { offset = 1, limit = Infinity } = input;
        const lines = textAt(allowed('read', input.path))
          .split('\n')
          .map((line, index) => `${index + 1}\t${line}`);
        return firstOf(lines.slice(offset - 1), limit, (shown) => `Go on at offset ${offset + shown}.`);
      },
    ),
    tool(
      'list',
      "Lists the project's files that match a glob, such as src/**/*.ts.",
      { glob: z.string(), path: within },
      ({ glob, path }) =>
        hits(['ls-files', '-z', '--cached', '--others', ...(path ? [] : ['--exclude-standard'])], '\0', glob, path),
    ),
    tool(
      'search',
      'Finds the lines that match a Perl regular expression. Start it with (?i) to ignore case.',
      { pattern: z.string(), glob: z.string().optional(), path: within, context: count.describe('Lines around each') },
      ({ pattern, glob, path, context = 0 }) => {
        call.onActivity({ kind: 'reads', text: pattern });
        const flags = [
          '-znIP',
          '--no-color',
          '--no-column',
          '--untracked',
          `-C${context}`,
          ...(path ? ['--no-exclude-standard'] : []),
        ];
        return hits(['grep', ...flags, '-e', pattern], '\n', glob, path);
      },
    ),
  ];
  const writing = [
    tool('write', 'Creates or replaces a file.', { path, content: z.string() }, (input) => {
      const file = allowed('write', input.path);
      // Opening a named pipe would block the engine.
      if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error('That is not a file.');
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, input.content);
      return 'Written.';
    }),
    tool(
      'edit',
      'Replaces text that occurs once in a file, or with `all` each time.',
      { path, from: z.string().min(1), to: z.string(), all: z.boolean().optional() },
      (input) => {
        const file = allowed('write', input.path);
        const text = textAt(file);
        const inFile = (typed: string) => (text.includes('\r\n') ? typed.replace(/\r?\n/g, '\r\n') : typed);
        const parts = text.split(text.includes(input.from) ? input.from : inFile(input.from));
        if (parts.length === 1) throw new Error('The file does not hold that text.');
        if (parts.length > 2 && !input.all)
          throw new Error(`That text occurs ${parts.length - 1} times. Give more of it.`);
        writeFileSync(file, parts.join(inFile(input.to)));
        return 'Edited.';
      },
    ),
  ];
  return call.mayWrite ? [...reading, ...writing] : reading;
}
