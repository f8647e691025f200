import { expect, test } from 'vitest';
import { describeHalves, gapsIn, lines } from './unfinished.ts';

const SHOP = 'export const size = (shop) => shop.size;\n';

test.each([
  ['a check that nothing calls', { 'a.js': 'export function limit(n) { if (n > 8) throw new Error(); }' }, 1],
  ['a setting that nothing reads', { 'a.js': 'export const settings = { limit: 8 };' }, 1],
  ['a private function', { 'a.go': 'package a\nfunc limit() int { return 8 }' }, 1],
  [
    'a function that a program only imports',
    {
      'package.json': '{ "bin": "b.js" }',
      'a.js': 'export const limit = () => 8;',
      'b.js': "import { limit } from './a.js';",
    },
    1,
  ],
  [
    'a check that is called',
    { 'a.js': 'export function limit(n) { if (n > 8) throw new Error(); }', 'b.js': 'limit(3);' },
    0,
  ],
  [
    "a library's new function",
    {
      'package.json': '{ "main": "index.js" }',
      'a.js': 'export const limit = () => 8;',
      'index.js': "export * from './a.js';",
    },
    0,
  ],
  [
    "a new function in a library's main file",
    { 'package.json': '{ "main": "a.js" }', 'a.js': 'export const limit = () => 8;' },
    0,
  ],
  ['a function that may be what was asked for', { 'a.js': 'export const limit = () => 8;' }, 0],
])('of code that only tests use: %s', async (_, files, count) => {
  expect(await gapsIn({ 'test/a.test.js': 'limit();' }, files)).toHaveLength(count);
});

test.each([
  ['a class in a program', { 'a.js': 'export class limit {}' }, 1],
  ['a handler that no route leads to', { 'a.js': 'export function limit(shop) { shop.most = 8; }' }, 1],
  ['a new question beside old ones', { 'shop.js': `${SHOP}export const limit = (shop) => shop.most;` }, 0],
])('of code that only tests use, beside a table of routes: %s', async (_, files, count) => {
  expect(await gapsIn({ 'test/a.test.js': 'limit();', 'routes.js': '', 'shop.js': SHOP }, files)).toHaveLength(count);
});

test('an option or a flag that nothing reads is a gap', async () => {
  const gaps = await gapsIn(
    { 'a.js': '' },
    {
      'a.js': 'export function list(rows, { most = 5, from }) {\n  return rows.slice(from);\n}',
      'b.py': 'parser.add_argument("--dry-run")\nparser.add_argument("--keep-going")\nrun(args.keep_going)',
    },
  );
  expect(gaps).toMatchObject([
    { file: 'a.js', evidence: expect.stringContaining('`most`') },
    { file: 'b.py', line: 1 },
  ]);
});

const states = (...names) => `export const STATES = ${JSON.stringify(names)};`;
const labels = (...names) =>
  `export function label(s) { switch (s) { ${names.map((name) => `case '${name}': return 1;`).join(' ')} } }`;
const goStates = (...names) => lines('package a', 'const (', ...names, ')');
const goLabels = (...names) =>
  lines('package a', 'func Label(s int) {', 'switch s {', ...names.map((name) => `case ${name}:`), '}', '}');
const user = (fields, saved) =>
  lines(
    'class User:',
    '    def __init__(self, data):',
    ...fields.map((name) => `        self.${name} = data.pop(0)`),
    '    def to_dict(self):',
    `        return {${saved.map((name) => `"${name}": self.${name}`).join(', ')}}`,
  );
const store = (saved, loaded) =>
  lines(
    `export function save(s) { write(JSON.stringify({ ${saved.map((name) => `${name}: s.${name}`).join(', ')} })); }`,
    `export function open(s) { const data = JSON.parse(read()); ${loaded.map((name) => `s.${name} = data.${name};`).join(' ')} }`,
  );
const task = (fields) =>
  `export function add(all, { ${fields} }) {\n  const task = { ${fields} };\n  all.push(task);\n}`;
const saveTasks = (fields) => `export function save(all) {\n  write(all.map(({ ${fields} }) => ({ ${fields} })));\n}`;
const shorten = (options) =>
  `export function shorten({ ${options} }) {\n  return add(${options.replace(/ = [\w.]+/, '')});\n}`;
const handlers = (...names) =>
  lines(...names.map((name) => `export function ${name}(db, query) { return db.${name}s; }`));
const table = (...names) =>
  `import * as all from './handlers.js';\nserve([${names.map((name) => `all.${name}`).join()}]);`;
const BLANK = "  if (!form.name) throw new Error('blank');";
const LONG = "  if (form.name.length > 9) throw new Error('long');";
const forms = (add, edit) =>
  lines('export function add(form) {', ...add, '}', 'export function edit(form) {', ...edit, '}');
const BUS = "export const close = (bus) => bus.emit('order:closed');";
const listens = (event) => ({
  'b.js': `export const watch = (bus) => bus.on('${event}', print);`,
  'test/b.test.js': `bus.emit('${event}');`,
});
const ledger = (...methods) => lines('class Ledger:', ...methods.map((name) => `    def ${name}(self): pass`));
const SCHEMA = 'def start(db):\n    db.run("create table users (id)")\n';

describeHalves([
  [
    'a state that a switch lacks',
    { 'a.js': states('open', 'paid'), 'b.js': labels('open', 'paid') },
    { 'a.js': states('open', 'paid', 'void') },
    { 'b.js': labels('open', 'paid', 'void') },
    'b.js:1 deals with `open`, `paid`, and not with the new `void`',
  ],
  [
    'a constant that a Go switch lacks',
    { 'a.go': goStates('Open = iota', 'Paid'), 'b.go': goLabels('Open', 'Paid') },
    { 'a.go': goStates('Open = iota', 'Paid', 'Void') },
    { 'b.go': goLabels('Open', 'Paid', 'Void') },
    'not with the new `Void`',
  ],
  [
    'a field that is not saved',
    { 'a.py': user(['name', 'mail'], ['name', 'mail']) },
    { 'a.py': user(['name', 'mail', 'phone'], ['name', 'mail']) },
    { 'a.py': user(['name', 'mail', 'phone'], ['name', 'mail', 'phone']) },
    'not with the new `phone`',
  ],
  [
    'a field that a record gains and its file does not',
    { 'a.js': task('id, title'), 'b.js': saveTasks('id, title') },
    { 'a.js': task('id, title, due') },
    { 'b.js': saveTasks('id, title, due') },
    'not with the new `due`',
  ],
  [
    'a handler that the table of its own file lacks',
    { 'a.js': `${handlers('user', 'order')}const ALL = { user, order };` },
    { 'a.js': `${handlers('user', 'order', 'refund')}const ALL = { user, order };`, 'test/a.test.js': 'refund();' },
    { 'a.js': `${handlers('user', 'order', 'refund')}const ALL = { user, order, refund };` },
    'Only tests use `refund`',
  ],
  [
    'a switch that only tests turn on',
    { 'a.py': '' },
    {
      'a.py': 'FEED = False\ndef build():\n    if FEED:\n        feed()\n',
      'tests/test_a.py': 'patch("a.FEED", True)',
    },
    { 'b.py': 'a.FEED = args.feed' },
    'Only tests switch `FEED` on',
  ],
  [
    'an option that the program does not hand on',
    { 'links.js': shorten('url'), 'app.js': 'shorten({ url: req.url });' },
    { 'links.js': shorten('url, alias') },
    { 'app.js': 'shorten({ url: req.url, alias: req.alias });' },
    'No call of `shorten` in the project passes the new `alias`',
  ],
  [
    'a method that only a fake has',
    { 'store.js': 'export class Store { get() {} }' },
    { 'b.js': "import { Store } from './store.js';\nstore.remove(1);", 'test/b.test.js': 'run({ remove: () => 1 });' },
    { 'store.js': 'export class Store { get() {} remove() {} }' },
    '`Store` has no `remove`',
  ],
  [
    'a key that is saved and not loaded',
    { 'a.js': store(['rows'], ['rows']) },
    { 'a.js': store(['rows', 'tags'], ['rows']) },
    { 'a.js': store(['rows', 'tags'], ['rows', 'tags']) },
    'not with the new `tags`',
  ],
  [
    'a handler that is not registered as its neighbours are',
    { 'handlers.js': handlers('user', 'order'), 'table.js': table('user', 'order') },
    { 'handlers.js': handlers('user', 'order', 'refund'), 'test/a.test.js': 'refund();' },
    { 'table.js': table('user', 'order', 'refund') },
    'Only tests use `refund`',
  ],
  [
    'a check on one of two paths',
    { 'a.js': forms([BLANK], [BLANK]) },
    { 'a.js': forms([BLANK, LONG], [BLANK]) },
    { 'a.js': forms([BLANK, LONG], [BLANK, LONG]) },
    '`edit` checks the same value as `add` did',
  ],
  [
    'a result that is dropped',
    { 'a.py': '' },
    { 'a.py': 'def pay(cents):\n    net = discount(cents)\n    charge(cents)\n' },
    { 'a.py': 'def pay(cents):\n    net = discount(cents)\n    charge(net)\n' },
    'Nothing reads `net`',
  ],
  [
    'an input that a new function ignores',
    { 'a.py': '' },
    { 'a.py': 'def restore(db, path):\n    return len(load(path))\n', 'b.py': 'restore(db, path)' },
    { 'a.py': 'def restore(db, path):\n    return db.add(load(path))\n' },
    '`restore` never reads its new parameter `db`',
  ],
  [
    "a Go option that has a constant's name",
    { 'a.go': 'package a\nconst Speed = 2\n' },
    { 'b.go': 'package a\ntype CardOptions struct {\n\tSpeed int\n}\n', 'b_test.go': 'CardOptions{Speed: 1}' },
    { 'c.go': 'package a\nvar n = options.Speed\n' },
    'Only tests read the new setting `Speed`',
  ],
  [
    'a flag whose name only a parameter has',
    { 'a.py': 'def run(quiet=False):\n    print(quiet)\n' },
    { 'b.py': 'parser.add_argument("--quiet")\nrun()' },
    { 'b.py': 'parser.add_argument("--quiet")\nrun(args.quiet)' },
    'No code reads the new flag `--quiet`',
  ],
  [
    'an event that only tests send',
    { 'a.js': BUS },
    listens('order:done'),
    listens('order:closed'),
    'Nothing in the project sends the event `order:done`',
  ],
  [
    'a method that only a mock has',
    { 'a.py': ledger('add') },
    { 'b.py': 'ledger.add_all(rows)', 'tests/test_b.py': 'ledger.add_all.assert_called_once()' },
    { 'a.py': ledger('add', 'add_all') },
    '`Ledger` has no `add_all`',
  ],
  [
    'a table that only tests create',
    { 'a.py': SCHEMA },
    { 'b.py': 'db.run("insert into visits values (1)")', 'tests/test_b.py': 'db.run("CREATE TABLE visits (id)")' },
    { 'migrations/2.sql': 'CREATE TABLE IF NOT EXISTS visits (id);' },
    'Only tests create the table `visits`',
  ],
]);

test.each([
  [
    'two calls of which one gains an option',
    { 'a.js': 'define({ name: 1, help: 2 });', 'b.js': 'define({ name: 3, help: 4 });' },
    { 'a.js': 'define({ name: 1, help: 2, hidden: true });' },
  ],
  [
    "a callback's spare parameters",
    { 'a.js': '' },
    { 'a.js': 'function ping(request, reply) {\n  reply.send(1);\n}\nserve(ping);' },
  ],
  [
    'options that a function puts together for a library',
    { 'a.js': '' },
    {
      'a.js': 'function send(api) {\n  const requestOptions = { per_page: 5 };\n  api.get(requestOptions);\n}',
      'test/a.test.js': 'assert(sent.per_page);',
    },
  ],
  [
    'the checks of two different actions',
    { 'a.js': forms([BLANK], [BLANK]).replace('edit', 'remove') },
    { 'a.js': forms([BLANK, LONG], [BLANK]).replace('edit', 'remove') },
  ],
  [
    'fields that a view leaves out',
    { 'a.py': user(['name', 'mail'], ['name', 'mail']).replace('to_dict', 'public_view') },
    { 'a.py': user(['name', 'mail', 'phone'], ['name', 'mail']).replace('to_dict', 'public_view') },
  ],
  [
    'secrets that are not saved',
    { 'a.py': user(['name', 'mail'], ['name', 'mail']) },
    { 'a.py': user(['name', 'mail', 'password_hash'], ['name', 'mail']) },
  ],
  [
    'flags that a start file reads',
    { 'a.py': '' },
    { 'a.py': 'parser.add_argument("--quiet")', '__main__.py': 'run(args.quiet)' },
  ],
  [
    'flags that are handed on together',
    { 'b.py': 'def run(quiet):\n    print(quiet)\nrun(**vars(args))' },
    { 'a.py': 'parser.add_argument("--quiet")' },
  ],
  [
    "a framework's parameters",
    { 'a.js': '' },
    { 'route.js': 'export function GET(request, context) {\n  return context.params;\n}' },
  ],
  ['the guards of locks', { 'a.rs': '' }, { 'a.rs': 'pub fn f() {\n    let guard = M.lock();\n    work();\n}' }],
  [
    "the methods of a library's object",
    { 'a.py': ledger('add') },
    { 'b.py': 'ledger = books.open()\nledger.add_all(rows)', 'tests/test_b.py': 'ledger.add_all.assert_called_once()' },
  ],
  ...['CREATE TABLE public.visits (id);', 'op.create_table("visits")'].map((migration) => [
    'tables that a migration makes',
    { 'a.py': SCHEMA, 'migrations/2.py': migration },
    { 'b.py': 'db.run("insert into visits values (1)")', 'tests/test_b.py': 'db.run("CREATE TABLE visits (id)")' },
  ]),
  ['events that a page sends', { 'a.js': BUS, 'index.html': "bus.emit('order:done')" }, listens('order:done')],
  [
    'options that a caller hands on whole',
    { 'links.js': shorten('url'), 'app.js': 'shorten(req.body);' },
    { 'links.js': shorten('url, alias') },
  ],
  [
    'services that tests can replace',
    { 'links.js': shorten('url'), 'app.js': 'shorten({ url });' },
    { 'links.js': shorten('url, disk = fs') },
  ],
  [
    "a library's new options",
    { 'package.json': '{ "main": "links.js" }', 'links.js': shorten('url'), 'app.js': 'shorten({ url });' },
    { 'links.js': shorten('url, alias') },
  ],
])('%s leave no gap', async (_, before, written) => {
  expect(await gapsIn(before, written)).toEqual([]);
});
