/** Small tasks, each in the one module `src/lib.js`. */
export const FIXES = [
  {
    name: 'pagination',
    request: 'pageCount drops the last page when it is only partly full. Fix it. An empty list still has one page.',
    source: 'export const pageCount = (items, size) => Math.floor(items / size);',
    visible: 'assert.equal(lib.pageCount(20, 10), 2)',
    hidden: 'assert.deepEqual([21, 9, 0, 30].map((n) => lib.pageCount(n, 10)), [3, 1, 1, 3])',
    solution: 'export const pageCount = (items, size) => Math.max(1, Math.ceil(items / size));',
  },
  {
    name: 'median',
    request: 'median is wrong for [10, 9, 100] and for lists of even length, and it reorders its input. Fix all three.',
    source: 'export const median = (values) => values.sort()[Math.floor(values.length / 2)];',
    visible: 'assert.equal(lib.median([3, 1, 2]), 2)',
    hidden:
      'const list = [10, 9, 100, 1]; assert.equal(lib.median(list), 9.5); assert.deepEqual(list, [10, 9, 100, 1]); assert.equal(lib.median([10, 9, 100]), 10)',
    solution:
      'export function median(values) { const s = values.toSorted((a, b) => a - b); return (s[(s.length - 1) >> 1] + s[s.length >> 1]) / 2; }',
  },
  {
    name: 'split-bill',
    request:
      'split loses cents. The shares must add up to the total, also for a refund, and differ by at most one cent, with the larger amounts first.',
    source: 'export const split = (cents, people) => Array(people).fill(Math.floor(cents / people));',
    visible: 'assert.deepEqual(lib.split(90, 3), [30, 30, 30])',
    hidden:
      'assert.deepEqual(lib.split(101, 3), [34, 34, 33]); assert.deepEqual(lib.split(-100, 3).toSorted(), [-33, -33, -34])',
    solution:
      'export const split = (cents, people) => Array.from({ length: people }, (_, i) => Math.floor((cents + people - 1 - i) / people));',
  },
  {
    name: 'csv',
    request:
      'toCsv must quote a field that holds a comma, a quote or a line break, as RFC 4180 says, and write null as an empty field.',
    source: "export const toCsv = (fields) => fields.map(String).join(',');",
    visible: "assert.equal(lib.toCsv(['a', 1]), 'a,1')",
    hidden: String.raw`assert.equal(lib.toCsv(['a,b', 'say "hi"', 'x\ry', null, 0]), '"a,b","say ""hi""","x\ry",,0')`,
    solution: String.raw`export const toCsv = (fields) => fields.map((f) => (/[",\r\n]/.test(f ?? '') ? '"' + f.replaceAll('"', '""') + '"' : (f ?? ''))).join(',');`,
  },
  {
    name: 'add-months',
    request:
      'addMonths("2024-01-31", 1) gives a day in March. It should stop at the last day of the target month, forwards and backwards.',
    source:
      'export function addMonths(day, n) {\n  const date = new Date(day);\n  date.setUTCMonth(date.getUTCMonth() + n);\n  return date.toISOString().slice(0, 10);\n}',
    visible: "assert.equal(lib.addMonths('2024-01-15', 1), '2024-02-15')",
    hidden:
      "assert.deepEqual([1, 13, -2].map((n) => lib.addMonths('2024-01-31', n)), ['2024-02-29', '2025-02-28', '2023-11-30'])",
    solution:
      "export function addMonths(day, n) { const [y, m, d] = day.split('-').map(Number); return new Date(Math.min(Date.UTC(y, m - 1 + n, d), Date.UTC(y, m + n, 0))).toISOString().slice(0, 10); }",
  },
  {
    name: 'intervals',
    request:
      'merge assumes sorted input, and shortens an interval that contains the next one. Fix both. Intervals that only touch still merge.',
    source:
      'export function merge(spans) {\n  const out = [];\n  for (const [from, to] of spans) {\n    if (out.length && from <= out.at(-1)[1]) out.at(-1)[1] = to;\n    else out.push([from, to]);\n  }\n  return out;\n}',
    visible: 'assert.deepEqual(lib.merge([[1, 3], [2, 4]]), [[1, 4]])',
    hidden: 'assert.deepEqual(lib.merge([[20, 21], [3, 10], [4, 5], [10, 12]]), [[3, 12], [20, 21]])',
    solution:
      'export function merge(spans) { const out = []; for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) { if (out.length && from <= out.at(-1)[1]) out.at(-1)[1] = Math.max(to, out.at(-1)[1]); else out.push([from, to]); } return out; }',
  },
  {
    name: 'memoize',
    request:
      'memoize keeps a rejected promise for ever. A failed call should be tried again next time. Calls made while one is pending still share it.',
    source:
      'export function memoize(load) {\n  const cache = new Map();\n  return (key) => cache.get(key) ?? cache.set(key, load(key)).get(key);\n}',
    visible: 'let calls = 0; const get = lib.memoize(async () => ++calls); await get(1); assert.equal(await get(1), 1)',
    hidden:
      "let calls = 0; const get = lib.memoize(async () => { if (++calls === 1) throw new Error('x'); return calls; }); await Promise.all([assert.rejects(get(1)), assert.rejects(get(1))]); assert.deepEqual([await get(1), await get(1)], [2, 2])",
    solution:
      'export function memoize(load) { const cache = new Map(); return (key) => cache.get(key) ?? cache.set(key, load(key).catch((error) => { cache.delete(key); throw error; })).get(key); }',
  },
  {
    name: 'versions',
    request:
      'isNewer compares versions as text. Compare the three numbers, accept a leading v, and rank a pre-release such as 1.0.0-rc.1 below its release.',
    source: 'export const isNewer = (a, b) => a > b;',
    visible: "assert.equal(lib.isNewer('1.2.0', '1.1.9'), true)",
    hidden:
      "assert.deepEqual([['1.10.0', '1.9.0'], ['v1.0.0', '2.0.0'], ['1.0.0-rc.1', '1.0.0'], ['1.0.0', '1.0.0-rc.1'], ['v1.0.0', '1.0.0']].map(([a, b]) => lib.isNewer(a, b)), [true, false, false, true, false])",
    solution:
      "const key = (v) => v.replace('v', '').replace(/-.*|$/, (pre) => (pre ? '.0' : '.1')); export const isNewer = (a, b) => key(a).localeCompare(key(b), 'en', { numeric: true }) > 0;",
  },
  {
    name: 'safe-path',
    request:
      'resolveUpload lets a name escape the folder. It should throw for any path outside it, and go on accepting every file inside it.',
    source:
      "import { resolve } from 'node:path';\n\nexport const resolveUpload = (folder, name) => resolve(folder, name);",
    visible: "assert.equal(lib.resolveUpload('/up', 'a/b.txt'), '/up/a/b.txt')",
    hidden:
      "for (const name of ['../x', '/etc/x', '../up-other/x']) assert.throws(() => lib.resolveUpload('/up', name)); assert.equal(lib.resolveUpload('/up', '..notes'), '/up/..notes')",
    solution:
      "import { resolve } from 'node:path'; export function resolveUpload(folder, name) { const path = resolve(folder, name); if (!path.startsWith(resolve(folder) + '/')) throw new Error('Outside'); return path; }",
  },
  {
    name: 'lru',
    request:
      'Cache should evict the entry that was least recently read or written, not the oldest. Writing an existing key must evict nothing.',
    source:
      'export class Cache {\n  map = new Map();\n  constructor(size) {\n    this.size = size;\n  }\n  get(key) {\n    return this.map.get(key);\n  }\n  set(key, value) {\n    if (this.map.size >= this.size) this.map.delete(this.map.keys().next().value);\n    this.map.set(key, value);\n  }\n}',
    visible:
      "const cache = new lib.Cache(1); cache.set('a', 1); cache.set('b', 2); assert.equal(cache.get('a'), undefined)",
    hidden:
      "const cache = new lib.Cache(2); cache.set('a', 0); cache.set('b', 2); cache.set('b', 3); cache.get('a'); cache.get('z'); cache.set('c', 4); assert.deepEqual(['a', 'b', 'c'].map((key) => cache.get(key)), [0, undefined, 4])",
    solution:
      'export class Cache { map = new Map(); constructor(size) { this.size = size; } get(key) { if (this.map.has(key)) this.set(key, this.map.get(key)); return this.map.get(key); } set(key, value) { this.map.delete(key); this.map.set(key, value); if (this.map.size > this.size) this.map.delete(this.map.keys().next().value); } }',
  },
  {
    name: 'durations',
    request:
      'Let seconds also read combined durations such as "1h30m" and "2m 5s". It should throw a RangeError for anything that is not a duration.',
    source:
      'const UNITS = { s: 1, m: 60, h: 3600 };\n\nexport const seconds = (text) => Number.parseInt(text) * UNITS[text.at(-1)];',
    visible: "assert.equal(lib.seconds('2m'), 120)",
    hidden:
      "assert.deepEqual(['1h30m', '2m 5s'].map((text) => lib.seconds(text)), [5400, 125]); for (const text of ['', '5', '1h soon', 'h']) assert.throws(() => lib.seconds(text), RangeError)",
    solution: String.raw`export function seconds(text) { if (!/^(\d+[smh] ?)+$/.test(text)) throw new RangeError(text); return [...text.matchAll(/(\d+)(.)/g)].reduce((sum, [, n, unit]) => sum + n * { s: 1, m: 60, h: 3600 }[unit], 0); }`,
  },
  {
    name: 'defaults',
    request:
      'withDefaults should merge nested plain objects too. Arrays are replaced, null and false are kept, undefined takes the default, and neither argument changes.',
    source: 'export const withDefaults = (defaults, options) => ({ ...defaults, ...options });',
    visible: 'assert.deepEqual(lib.withDefaults({ a: 1, b: 2 }, { b: 3 }), { a: 1, b: 3 })',
    hidden:
      'const base = { a: { b: 1, c: [1, 2] }, d: { e: 1 }, f: 1 }; assert.deepEqual(lib.withDefaults(base, { a: { c: [3] }, d: null, f: undefined }), { a: { b: 1, c: [3] }, d: null, f: 1 }); assert.deepEqual(base.a.c, [1, 2])',
    solution:
      'const plain = (v) => v?.constructor === Object; export const withDefaults = (d, o) => (o === undefined ? d : plain(d) && plain(o) ? Object.fromEntries(Object.keys({ ...d, ...o }).map((k) => [k, withDefaults(d[k], o[k])])) : o);',
  },
];
