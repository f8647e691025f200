import { describeHalves, lines } from './unfinished.ts';

const handlers = (one, many) =>
  lines(
    `app.post('/reading', ({ value }) => {\n${one}  bed.readings.push(value);\n});`,
    `app.post('/readings', ({ values }) => {\n${many}  for (const value of values) bed.readings.push(value);\n});`,
  );
const CHECK = '  if (!isValid(value)) return 400;\n';

const routes = (guarded) =>
  lines(
    ...['/beds', '/crops', '/batch', '/login'].map(
      (path, at) => `app.post('${path}', ${at < guarded ? 'needsToken, ' : ''}go);`,
    ),
  );

const parser = (...types) => lines(...types.map((type, at) => `command${at}.add_argument("plate"${type})`));

const snapshot = (saved, loaded) =>
  lines(
    `def dump(room):\n    return json.dumps({"owner": room.owner${saved}})`,
    `def load(text):\n    data = json.loads(text)\n    return Room(data["owner"]${loaded})`,
  );
const TOPIC = ', "topic": room.topic';

const server = (...more) => lines('class Server:', '    def __init__(self):', '        self.log = []', ...more);
const MUTING = ['        self.muted = set()', '    def mute(self, user):', '        self.muted.add(user)'];

const summary = (more) => `export function summarise(ride) {\n  return {\n km: 1,\n seconds: 2,\n${more} };\n}\n`;
const shown = (more) => `export const text = (all) => \`\${all.km} \${all.seconds}${more}\`;\n`;

const store = (fields) =>
  `const toRecord = ({ ${fields} }) => ({ ${fields} });\nexport const save = (all) => JSON.stringify(all.map(toRecord));\n`;
const VISIT = 'export const visit = (link) => go(link.url, link.owner);\n';

const [BY_ID, DUE] = ["app.get('/vans/:id', show);", "app.get('/vans/due', due);"];
const variables = (...names) => names.map((name) => `VANS_${name}`).join(', ');

describeHalves([
  [
    'a route behind one that takes its requests',
    { 'a.js': lines(BY_ID) },
    { 'a.js': lines(BY_ID, DUE) },
    { 'a.js': lines(DUE, BY_ID) },
    '`/vans/:id` comes first',
  ],
  [
    'a variable that only the README has',
    { 'README.md': variables('PORT', 'DATA'), 'a.js': `const { ${variables('PORT', 'DATA')} } = env;` },
    { 'README.md': variables('PORT', 'DATA', 'LOCKED') },
    { 'a.js': `const { ${variables('PORT', 'DATA', 'LOCKED')} } = env;` },
    'No code reads `VANS_LOCKED`',
  ],
  [
    'a field that is set and not saved',
    { 'store.js': store('code, url, owner'), 'links.js': VISIT },
    { 'links.js': `${VISIT}export function pause(link) {\n  link.paused = true;\n}\n` },
    { 'store.js': store('code, url, owner, paused') },
    'does not save the new `paused`',
  ],
  [
    'a setting that is used and not loaded',
    { 'config.js': 'export function loadConfig(raw) {\n  return { rates: raw.rates };\n}' },
    {
      'money.js': 'export const money = (n, currency) => `${n} ${currency}`;',
      'report.js': 'export const report = (config) => money(1, config.currency);',
      'test/a.test.js': "run({ currency: 'EUR' });",
    },
    { 'config.js': 'export function loadConfig(raw) {\n  return { rates: raw.rates, currency: raw.currency };\n}' },
    'has no `currency`',
  ],
  [
    'a check in one of two handlers that have no name',
    { 'a.js': handlers('', '') },
    { 'a.js': handlers(CHECK, '') },
    { 'a.js': handlers(CHECK, '  if (!values.every(isValid)) return 400;\n') },
    '`post /readings`',
  ],
  ['a check on most routes', { 'a.js': routes(0) }, { 'a.js': routes(2) }, { 'a.js': routes(3) }, '`/batch` does not'],
  [
    'an edit of one of two lines that are the same',
    { 'a.py': parser('', '') },
    { 'a.py': parser(', type=tidy', '') },
    { 'a.py': parser(', type=tidy', ', type=tidy') },
    'a.py:2 has the same line',
  ],
  [
    'an edit of one of two lines that divide',
    { 'a.py': parser(', default=size // 2', ', default=size // 2') },
    { 'a.py': parser(', default=size // 2, type=tidy', ', default=size // 2') },
    { 'a.py': parser(', default=size // 2, type=tidy', ', default=size // 2, type=tidy') },
    'a.py:2 has the same line',
  ],
  [
    'a key that older files lack',
    { 'a.py': snapshot('', '') },
    { 'a.py': snapshot(TOPIC, ', data["topic"]') },
    { 'a.py': snapshot(TOPIC, ', data.get("topic")') },
    'has no `topic`',
  ],
  [
    'a set that is filled and never asked',
    { 'a.py': server() },
    { 'a.py': server(...MUTING), 'b.py': 'server.mute(name)', 'tests/test_a.py': 'assert server.muted' },
    { 'b.py': 'server.mute(name)\nif user in server.muted: refuse()' },
    'field `muted`',
  ],
  [
    'a field that the text leaves out',
    { 'a.js': summary(''), 'b.js': shown('') },
    { 'a.js': summary(' climb: 3,\n') },
    { 'b.js': shown(' ${all.climb}') },
    'not with the new `climb`',
  ],
]);
