import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence notices of a bundled package. One that ships none needs a file in scripts/notices, or the build fails. */
export function noticesOf(folder) {
  const name = folder.split('node_modules/').at(-1);
  const kept = `scripts/notices/${name.replace('@', '').replace('/', '-')}.txt`;
  const shipped = readdirSync(folder).filter((file) => /^(licen[cs]e|copying)/i.test(file));
  const paths = shipped.length > 0 ? shipped.map((file) => join(folder, file)) : [kept].filter(existsSync);
  if (paths.length === 0)
    throw new Error(`${name} is bundled and ships no licence notice. Write its terms in ${kept}.`);
  return paths.map((path) => `# ${name}\n\n${readFileSync(path, 'utf8')}`);
}
