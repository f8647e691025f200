import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratch, writeFiles } from '../support/project.ts';

export const TOKEN = 'registry-token-5f1c9a';

function packed(files, command) {
  const folder = scratch();
  writeFiles(folder, files);
  return execFileSync('sh', ['-c', command], { cwd: folder });
}

const tarball = (root, files) =>
  packed(Object.fromEntries(Object.entries(files).map(([path, text]) => [join(root, path), text])), 'tar -cz *');

const ZIP = 'import sys, zipfile\nwith zipfile.ZipFile(".zip", "w") as out: [out.write(path) for path in sys.argv[1:]]';
const zip = (files) => packed(files, `python3 -c '${ZIP}' ${Object.keys(files).join(' ')} && cat .zip`);

function wheel(name, source) {
  const info = `${name}-1.0.0.dist-info`;
  return zip({
    [`${name}.py`]: source,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
  });
}

/** An npm registry that wants a token, and open ones for Python, Go and Cargo, on loopback. Every package is 1.0.0. */
export async function startRegistry() {
  const pages = new Map();
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url ?? '');
    requests.push(path);
    const [type, body] = pages.get(path) ?? [];
    const admitted = /^\/(simple|go|cargo)\//.test(path) || request.headers.authorization === `Bearer ${TOKEN}`;
    if (!admitted || !body) return response.writeHead(admitted ? 404 : 401).end('{}');
    response.writeHead(200, { 'content-type': type, 'content-length': body.length }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  const url = `http://${address}`;
  const hash = (name, content, encoding) => createHash(name).update(content).digest(encoding);

  return {
    url,
    requests,
    /** The files in a user's home that point each package manager here. */
    userSettings: {
      '.npmrc': `registry=${url}/\n//${address}/:_authToken=${TOKEN}\nalways-auth=true\naudit=false\nupdate-notifier=false\n`,
      '.yarnrc': `registry "${url}/"\ndisable-self-update-check true\n`,
      '.yarnrc.yml': `npmRegistryServer: "${url}"\nnpmAuthToken: ${TOKEN}\nnpmAlwaysAuth: true\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
      '.config/pip/pip.conf': `[global]\nindex-url = ${url}/simple\ndisable-pip-version-check = true\n`,
      '.config/go/env': `GOPROXY=${url}/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n`,
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${url}/cargo/"\n`,
      '.config/uv/uv.toml': `[[index]]\nurl = "${url}/simple"\ndefault = true\n`,
    },
    publish(name, files, fields = {}) {
      const manifest = { name, version: '1.0.0', ...fields };
      const content = tarball('package', { 'package.json': JSON.stringify(manifest), ...files });
      const path = `/${name}/-/${name}-1.0.0.tgz`;
      const dist = {
        tarball: url + path,
        shasum: hash('sha1', content, 'hex'),
        integrity: `sha512-${hash('sha512', content, 'base64')}`,
      };
      const page = {
        name,
        'dist-tags': { latest: '1.0.0' },
        time: { '1.0.0': '2020-01-01T00:00:00Z' },
        versions: { '1.0.0': { ...manifest, dist } },
      };
      pages.set(path, ['application/octet-stream', content]);
      pages.set(`/${name}`, ['application/json', JSON.stringify(page)]);
    },
    publishWheel(name, source) {
      const content = wheel(name, source);
      const file = `${name}-1.0.0-py3-none-any.whl`;
      pages.set(`/simple/${name}/${file}`, ['application/octet-stream', content]);
      pages.set(`/simple/${name}/`, [
        'text/html',
        `<!DOCTYPE html><a href="${file}#sha256=${hash('sha256', content, 'hex')}">${file}</a>`,
      ]);
    },
    publishModule(name, source) {
      const manifest = `module ${name}\n`;
      const files = {
        list: 'v1.0.0\n',
        'v1.0.0.info': '{"Version":"v1.0.0"}',
        'v1.0.0.mod': manifest,
        'v1.0.0.zip': zip({ [`${name}@v1.0.0/go.mod`]: manifest, [`${name}@v1.0.0/a.go`]: source }),
      };
      for (const [file, body] of Object.entries(files)) pages.set(`/go/${name}/@v/${file}`, ['text/plain', body]);
    },
    publishCrate(name, source) {
      const manifest = `[package]\nname = "${name}"\nversion = "1.0.0"\n`;
      const content = tarball(`${name}-1.0.0`, { 'Cargo.toml': manifest, 'src/lib.rs': source });
      const entry = { name, vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', content, 'hex') };
      pages.set('/cargo/config.json', ['application/json', JSON.stringify({ dl: `${url}/cargo` })]);
      pages.set(`/cargo/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`, ['text/plain', JSON.stringify(entry)]);
      pages.set(`/cargo/${name}/1.0.0/download`, ['application/octet-stream', content]);
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** Runs a command as the user would in their checkout, without blocking a registry in this process. */
export async function asUser(project, command) {
  const options = { cwd: project.root, env: project.env };
  const { stdout } = await promisify(execFile)('sh', ['-c', `exec </dev/null; ${command}`], options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout.trim();
}
