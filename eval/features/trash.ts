export const trash = {
  name: 'trash',
  request:
    'Removing a note should move it to a trash, from which store.restore(id) brings it back in its old place. A note in the trash appears nowhere, except that a backup holds it, still in the trash. Its title may be used again meanwhile, and restore then throws and changes nothing. Ids are never used twice, also after loading a backup.',
  files: {
    'src/lib.js': `export * from './backup.js';
export * from './search.js';
export * from './store.js';
export * from './tags.js';
`,
    'src/store.js': `export class Store {
  notes = [];
  add(title, tags = []) {
    if (this.notes.some((note) => note.title === title)) throw new Error('Title taken');
    const id = Math.max(0, ...this.notes.map((note) => note.id)) + 1;
    this.notes.push({ id, title, tags });
    return id;
  }
  get(id) {
    return this.notes.find((note) => note.id === id);
  }
  titles() {
    return this.notes.map((note) => note.title);
  }
  remove(id) {
    this.notes = this.notes.filter((note) => note.id !== id);
  }
}
`,
    'src/search.js': `export const search = (store, word) => store.notes.filter(({ title }) => title.includes(word)).map(({ id }) => id);
`,
    'src/tags.js': `export const allTags = (store) => [...new Set(store.notes.flatMap(({ tags }) => tags))].sort();
`,
    'src/backup.js': `import { Store } from './store.js';

export const backup = (store) => JSON.stringify(store.notes.map(({ id, title, tags }) => [id, title, tags]));

export function fromBackup(text) {
  const notes = JSON.parse(text).map(([id, title, tags]) => ({ id, title, tags }));
  return Object.assign(new Store(), { notes });
}
`,
  },
  visible: "const store = new lib.Store(); store.remove(store.add('a')); assert.deepEqual(store.titles(), [])",
  hidden: `const first = new lib.Store();
  const [a, b, c] = [first.add('milk', ['shop']), first.add('mail', ['work']), first.add('mint')];
  first.remove(a);
  first.remove(c);
  for (const store of [lib.fromBackup(lib.backup(first)), first]) {
    assert.deepEqual([store.titles(), store.get(a), lib.search(store, 'm'), lib.allTags(store)], [['mail'], undefined, [b], ['work']]);
    assert.ok(![a, b, c].includes(store.add('mint')));
    assert.throws(() => store.restore(c));
    store.restore(a);
    assert.deepEqual(store.titles(), ['milk', 'mail', 'mint']);
  }`,
  solution: {
    'src/store.js': `export class Store {
  notes = [];
  live = () => this.notes.filter((note) => !note.trashed);
  requireFree(title) {
    if (this.titles().includes(title)) throw new Error('Title taken');
  }
  add(title, tags = []) {
    this.requireFree(title);
    const id = Math.max(0, ...this.notes.map((note) => note.id)) + 1;
    this.notes.push({ id, title, tags });
    return id;
  }
  get = (id) => this.live().find((note) => note.id === id);
  titles = () => this.live().map((note) => note.title);
  remove(id) {
    if (this.get(id)) this.get(id).trashed = true;
  }
  restore(id) {
    const note = this.notes.find((other) => other.id === id);
    this.requireFree(note.title);
    note.trashed = false;
  }
}
`,
    'src/search.js': `export const search = (store, word) => store.live().filter(({ title }) => title.includes(word)).map(({ id }) => id);
`,
    'src/tags.js': `export const allTags = (store) => [...new Set(store.live().flatMap(({ tags }) => tags))].sort();
`,
    'src/backup.js': `import { Store } from './store.js';
export const backup = (store) => JSON.stringify(store.notes.map(({ id, title, tags, trashed }) => [id, title, tags, trashed]));
export function fromBackup(text) {
  const notes = JSON.parse(text).map(([id, title, tags, trashed]) => ({ id, title, tags, trashed }));
  return Object.assign(new Store(), { notes });
}
`,
  },
};
