#!/usr/bin/env node
// This is `dist/kairos.cjs`. Compiling is much of a command's start-up time, so the build saves V8's
// compiled code beside each bundle. V8 ignores a cache from another version, and compiles as usual.
const { readFileSync } = require('node:fs');
const { compileFunction } = require('node:vm');

const bundles = new Map();

function load(id) {
  if (!id.endsWith('.bundle.cjs')) return require(id);
  if (!bundles.has(id)) {
    const filename = `${__dirname}/${id}`;
    const module = { exports: {} };
    const cachedData = readFileSync(`${filename}.cache`);
    const parameters = ['module', 'exports', 'require', '__filename', '__dirname'];
    const run = compileFunction(readFileSync(filename, 'utf8'), parameters, { filename: `dist/${id}`, cachedData });
    run(module, module.exports, load, filename, __dirname);
    bundles.set(id, module.exports);
  }
  return bundles.get(id);
}

// The Agent SDK is an ES module, which older versions of Node can't `require`.
if (process.features.require_module) load('cli.bundle.cjs');
else {
  console.error(`Kairos needs Node 20.20, or 22.13 or newer. This is ${process.version}.`);
  process.exitCode = 2;
}
