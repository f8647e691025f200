import { exec } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needSandbox } from '../support/programs.ts';
import { KAIROS, scratch } from '../support/project.ts';
import { createScriptedProject } from '../support/run.ts';
import { github } from '../trackers/fakes/github.ts';
import { startFake } from '../trackers/fakes/server.ts';
import { addRemote } from '../trackers/fakes/services.ts';
import { ISSUE, shopScript } from './shop.ts';

const ROOT = join(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const BLOCK = /^```(sh|console)\n(.*?)^```/gms;

/** Hashes, costs and times differ from run to run, and so do the line breaks around them. */
const steady = (text) => text.replace(/\b[\da-f]{7,}\b|\$[\d.]+|\b(\d+m )?[\d.]+s\b/g, '#').replace(/\s+/g, ' ');

/** Passes if the page differs only in what is not steady. `vitest -u` writes the new screens. */
async function expectPage(path, text) {
  await expect(steady(text) === steady(read(path)) ? read(path) : text).toMatchFileSnapshot(join(ROOT, path));
}

test("the guide's commands work, and its screens and the README's are what they print", async () => {
  needSandbox();
  let running = '';
  const fake = await startFake(github);
  const demo = ['package.json', 'src/cart.js', 'test/cart.test.js'].map((path) => [path, read(`demo/${path}`)]);
  const options = { name: 'shop', sandbox: true, gates: 'few', gaps: true, env: fake.env };
  const project = await createScriptedProject(
    shopScript(() => running),
    Object.fromEntries(demo),
    options,
  );
  fake.createRepo();
  addRemote(project, fake);
  project.git('push', '-qu', 'origin', 'main');
  fake.label(fake.addIssue(42, ISSUE), 'kairos');
  const bin = scratch();
  symlinkSync(KAIROS, join(bin, 'kairos'));

  async function run(command) {
    running = command;
    const env = { ...project.env, PATH: `${bin}:${project.env.PATH}` };
    const { code, stdout, stderr } = await new Promise((resolve) =>
      exec(command, { cwd: project.root, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
    expect(command === 'kairos check' ? [1] : [0, 3], `${command}\n${stdout}${stderr}`).toContain(code);
    const shown = stdout.replaceAll(project.root, '~/shop').replaceAll(project.home, '~').trim();
    return `$ ${command}\n${shown}\n`;
  }

  const screens = [];
  for (const [, kind, lines] of read('docs/guide.md').matchAll(BLOCK)) {
    if (kind === 'console') screens.push(await run(lines.split('\n')[0].slice(2)));
    else for (const line of lines.trim().split('\n')) await run(line);
  }
  const withScreens = (path) => {
    const left = [...screens];
    return read(path).replace(BLOCK, (block, kind) => (kind === 'sh' ? block : `\`\`\`console\n${left.shift()}\`\`\``));
  };
  await expectPage('docs/guide.md', withScreens('docs/guide.md'));
  await expectPage('README.md', withScreens('README.md'));
  expect(project.read('src/coupon.js')).toContain('RangeError');
});
