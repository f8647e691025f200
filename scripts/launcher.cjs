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

load('cli.bundle.cjs');
