import { expect, test } from 'vitest';
import { describeHalves, gapsIn, lines } from './unfinished.ts';

const js = (head, ...body) => lines(`export function ${head} {`, ...body.map((line) => `  ${line}`), '}');
const py = (head, ...body) => lines(`def ${head}:`, ...body.map((line) => `    ${line}`));

const LIMIT = "if (seats > 8) throw new Error('too many');";
const seats = (grow, set) =>
  js('grow(party, seats)', ...grow, 'party.seats += seats;') +
  js('resize(party, seats)', ...set, 'party.seats = seats;');
const TELL = 'notify(room);';
const closing = (one, all) =>
  js('close(room)', "room.state = 'shut';", ...one) +
  js('closeAll(rooms)', 'for (const room of rooms) {', "room.state = 'shut';", ...all, '}');
const INSERT = py('add(db, name)', 'with db:', '    db.execute("insert into birds values (?)", (name,))');
const caller = (head, name) => py(head, `add(db, ${name})`);
const shelf = (...saved) =>
  js('add(shelf, book)', 'shelf.books.push(book);', 'save(shelf);') +
  js('rename(shelf, name)', 'shelf.name = name;', 'save(shelf);') +
  (saved.length > 0 ? js('paint(shelf, colour)', 'shelf.colour = colour;', ...saved) : '');
const finders = (...conditions) =>
  conditions
    .map((also, index) => js(`find${index}(shelf, id)`, `return shelf.books.find((b) => b.id === id${also});`))
    .join('');
const LIVE = ' && !b.lost';
const schema = (columns, ...more) => `MIGRATIONS = ${JSON.stringify([`create table birds (${columns})`, ...more])}\n`;
const job = (key) => py('order(queue, to)', `queue.put("print", {"${key}": to})`);
const PRINT = `${py('print_job(payload)', 'send(payload["to"])')}JOBS = {"print": print_job}\n`;
const errors = (...names) => lines(...names.map((name) => `export class ${name} extends Error {}`));
const statuses = (...names) => js('status(error)', ...names.map((name) => `if (error instanceof ${name}) return 400;`));
const LIMITER = 'export class Limiter {\n  constructor() { this.used = 0; }\n  allow() { return ++this.used < 5; }\n}';
const pump = (...more) => lines('class Pump:', '    def start(self):', '        self.on = True', ...more);
const FLUSH = ['    def rinse(self):', '        self.dirty = False'];
const book = (fields) =>
  js(
    'add(all, input)',
    `const book = { ${fields.map((name) => `${name}: input.${name}`).join(', ')} };`,
    'all.push(book);',
  );
const view = (...fields) => js('view(book)', `return { ${fields.map((name) => `${name}: book.${name}`).join(', ')} };`);
const FIELDS = ['id', 'title', 'author', 'added'];

const commands = (declared, handled) =>
  lines(
    ...declared.map((name) => `sub.add_parser("${name}")`),
    ...handled.map((name) => `if args.command == "${name}": go()`),
  );
const page = (...fields) => lines('@dataclass', 'class Page:', '    slug: str', ...fields);
const branches = (one, all) =>
  py('main(db, args)', 'if args.one:', ...one, '    add(db, args.name)', 'else:', ...all, '    add(db, args.other)');

const query = (name, filter = '') => py(`${name}(db)`, `return db.execute("select * from birds${filter}")`);
const KEPT = ' where not removed';
const maker = (...names) =>
  js('createHandlers()', 'return {', ...names.map((name) => `${name}() { return 1; },`), '};');

describeHalves([
  [
    'a query that still shows removed rows',
    { 'a.py': query('listing'), 'b.py': query('total') },
    { 'a.py': query('listing', KEPT) },
    { 'b.py': query('total', KEPT) },
    'b.py:2 also reads `birds`',
  ],
  [
    'a handler of an object that has no route',
    { 'a.js': maker('list', 'show'), 'app.js': 'route(all.list, all.show);' },
    { 'a.js': maker('list', 'show', 'stats'), 'test/a.test.js': 'stats();' },
    { 'app.js': 'route(all.list, all.show, all.stats);' },
    'Only tests use `stats`',
  ],
  [
    'a method that no kind of storage has',
    { 'a.py': 'class FileStorage:\n    def save(self): pass' },
    { 'b.py': 'storage.update(job)', 'tests/test_b.py': 'storage.update.assert_called()' },
    { 'b.py': 'storage.save(job)' },
    '`FileStorage` has no `update`',
  ],

  [
    'a check in one of two branches',
    { 'db.py': INSERT, 'a.py': branches([], []) },
    { 'a.py': branches(['    check(args.name)'], []) },
    { 'a.py': branches(['    check(args.name)'], ['    check(args.other)']) },
    'a.py:6 also calls `add`',
  ],
  [
    'a command that is only declared',
    { 'a.py': commands(['add', 'list'], ['add', 'list']) },
    { 'a.py': commands(['add', 'list', 'drop'], ['add', 'list']) },
    { 'a.py': commands(['add', 'list', 'drop'], ['add', 'list', 'drop']) },
    'No code carries out the new command `drop`',
  ],
  [
    "a dataclass's field that nothing sets",
    { 'a.py': page(), 'app.py': 'Page(slug)' },
    { 'a.py': page('    draft: bool = False') },
    { 'app.py': 'Page(slug, draft=is_draft)' },
    'No call of `Page` in the project passes the new `draft`',
  ],

  [
    'a check beside one of two writes of a field',
    { 'a.js': seats([], []) },
    { 'a.js': seats([LIMIT], []) },
    { 'a.js': seats([LIMIT], [LIMIT]) },
    '`resize` (a.js:5) also changes `seats`',
  ],
  [
    'a step beside one of two changes of state',
    { 'a.js': closing([], []) },
    { 'a.js': closing([TELL], []) },
    { 'a.js': closing([TELL], [TELL]) },
    '`closeAll` (a.js:5) also changes `state`',
  ],
  [
    'input that one of two callers tidies',
    { 'db.py': INSERT, 'a.py': caller('one(db, name)', 'name'), 'b.py': caller('load(db, row)', 'row[0]') },
    { 'a.py': caller('one(db, name)', 'tidy(name)') },
    { 'b.py': caller('load(db, row)', 'tidy(row[0])') },
    '`load` (b.py:1) also calls `add`',
  ],
  [
    'a new write that is not saved as the others are',
    { 'a.js': shelf() },
    { 'a.js': shelf('return shelf;') },
    { 'a.js': shelf('save(shelf);') },
    '`paint` changes the data without `save`',
  ],
  [
    'a write that is not committed',
    { 'db.py': INSERT },
    { 'db.py': INSERT + py('drop(db)', 'db.execute("delete from birds")') },
    { 'db.py': INSERT + py('drop(db)', 'db.execute("delete from birds")', 'db.commit()') },
    '`drop` writes to the database without a commit',
  ],
  [
    'a filter that one search lacks',
    { 'a.js': finders('', '', '') },
    { 'a.js': finders(LIVE, LIVE, '') },
    { 'a.js': finders(LIVE, LIVE, LIVE) },
    '`find2` searches `books` too',
  ],
  [
    'a column that joins an old migration',
    { 'db.py': schema('id integer') },
    { 'db.py': schema('id integer, ring text') },
    { 'db.py': schema('id integer', 'alter table birds add ring text') },
    'Only a new database gets `birds.ring`',
  ],
  [
    'a key that the only caller leaves out',
    { 'a.js': js('open(input)', 'return [input.name];'), 'app.js': 'open({ name });' },
    { 'a.js': js('open(input)', 'return [input.name, input.rank];') },
    { 'app.js': 'open({ name, rank });' },
    'No call of `open` in the project passes the new `rank`',
  ],
  [
    "a constructor's option that nobody passes",
    { 'a.js': 'export class Pump { constructor(pipe) {} }', 'app.js': 'new Pump(pipe);' },
    { 'a.js': 'export class Pump { constructor(pipe, tries = 1) { this.tries = tries; } }' },
    { 'app.js': 'new Pump(pipe, 3);' },
    'No call of `Pump` in the project passes the new `tries`',
  ],
  [
    'a key that the function does not take',
    { 'a.js': js('keep({ id })', 'return [id];'), 'b.js': 'keep({ id });' },
    { 'b.js': 'keep({ id, due });' },
    { 'a.js': js('keep({ id, due })', 'return [id, due];') },
    '`keep` does not take `due`',
  ],
  [
    'a message whose two sides differ',
    { 'a.py': '' },
    { 'a.py': job('address'), 'b.py': PRINT },
    { 'a.py': job('to') },
    'The handler of `print` reads `to`',
  ],
  [
    'a promise that is taken for its result',
    { 'a.js': 'export async function isFree(id) { return id; }' },
    { 'b.js': 'if (!isFree(1)) refuse();' },
    { 'b.js': 'if (!(await isFree(1))) refuse();' },
    '`isFree` is async',
  ],
  [
    'a limiter that is made for each request',
    { 'a.js': LIMITER },
    { 'b.js': js('serve()', 'const limiter = new Limiter();', 'return limiter.allow();') },
    { 'b.js': `const limiter = new Limiter();\n${js('serve()', 'return limiter.allow();')}` },
    '`Limiter` is called anew for each use',
  ],
  [
    'an error that is not handled as its siblings are',
    { 'a.js': errors('Late', 'Lost'), 'b.js': statuses('Late', 'Lost') },
    { 'a.js': errors('Late', 'Lost', 'Taken') },
    { 'b.js': statuses('Late', 'Lost', 'Taken') },
    'b.js handles `Late`, `Lost`, and not the new `Taken`',
  ],
  [
    "a field that only a test's record has",
    { 'a.js': js('parsePage(text)', 'return { body: text };') },
    { 'b.js': 'show(page.author);', 'test/b.test.js': "render({ author: 'A' });" },
    { 'a.js': js('parsePage(text)', 'return { body: text, author: text[0] };') },
    '`page` has no `author`',
  ],
  [
    'a field that the only view leaves out',
    { 'a.js': book(FIELDS), 'b.js': view(...FIELDS.slice(0, 3)) },
    { 'a.js': book([...FIELDS, 'genre']) },
    { 'b.js': view(...FIELDS.slice(0, 3), 'genre') },
    'not with the new `genre`',
  ],
  [
    'a field that a list of columns lacks',
    { 'a.js': book(FIELDS), 'b.js': `const COLUMNS = ${JSON.stringify(FIELDS)};` },
    { 'a.js': book([...FIELDS, 'genre']) },
    { 'b.js': `const COLUMNS = ${JSON.stringify([...FIELDS, 'genre'])};` },
    'not with the new `genre`',
  ],
  [
    'a method that only tests call, where the project calls the others',
    { 'a.py': pump(), 'b.py': 'import a\npump.start()\nprint("on")' },
    { 'a.py': pump(...FLUSH), 'tests/test_a.py': 'pump.rinse()' },
    { 'b.py': 'pump.start()\npump.rinse()' },
    'Only tests use `rinse`',
  ],
]);

test.each([
  [
    "a map's methods that have the names of the project's own",
    { 'a.js': 'export class Store { async get(id) { return id; } }' },
    { 'b.js': 'show({ ...rows.get(1) });' },
  ],
  [
    'a limit on taking, beside giving',
    { 'a.js': seats([], []).replace('seats = seats', 'seats -= seats') },
    { 'a.js': seats([LIMIT], []).replace('seats = seats', 'seats -= seats') },
  ],
  [
    'steps that the other function takes by calling the first',
    { 'a.js': closing([], ['close(room);']) },
    { 'a.js': closing([TELL], ['close(room);']) },
  ],
  [
    "new steps around a value for the platform's own functions",
    { 'a.js': js('one(all, x)', 'all.push(x);') + js('two(all, y)', 'all.push(y);') },
    { 'a.js': js('one(all, x)', 'all.push(tidy(x));') + js('two(all, y)', 'all.push(y);') },
  ],
  [
    'columns of a database in memory',
    { 'a.py': 'connect(":memory:").execute("create table if not exists t (a)")' },
    { 'a.py': 'connect(":memory:").execute("create table if not exists t (a, b)")' },
  ],
  [
    'handlers that are looked up by name',
    {
      'jobs.js': js('mail(job)', 'job.sent = true;'),
      'app.js': "import * as jobs from './jobs.js';\njobs[type](job);",
    },
    {
      'jobs.js': js('mail(job)', 'job.sent = true;') + js('hook(job)', 'job.hooked = true;'),
      'test/a.test.js': 'hook();',
    },
  ],
  [
    'methods of a class that is there for others',
    { 'a.py': pump() },
    { 'a.py': pump(...FLUSH), 'tests/test_a.py': 'pump.rinse()' },
  ],
])('%s leave no gap', async (_, before, written) => {
  expect(await gapsIn(before, written)).toEqual([]);
});
