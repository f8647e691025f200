import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { UsageError } from '../../lib/errors.ts';
import { CORRECT_IT } from '../../hosts/json-file.ts';
import type { Entry } from '../formats/types.ts';

type Table = Record<string, unknown>;

/**
 * One table of a TOML file. The rest keeps its comments and layout, and fields that a person has added stay.
 * A field that is a function gets its present value and gives the new one.
 */
export function tomlTable(path: string, [parent, name]: [string, string], fields: Table): Entry {
  // From each header of the table, or of one inside it, to the comments before the next header.
  const sections = new RegExp(
    `(^\\r?\\n)?^[ \\t]*\\[\\s*${parent}\\s*\\.\\s*["']?${name}["']?\\s*[.\\]][^]*?(?=(^[ \\t]*(#.*)?\\r?\\n)*^[ \\t]*\\[|$(?![^]))`,
    'gm',
  );

  function tableIn(text: string, problem = 'this is not valid TOML', hint = CORRECT_IT): Table | undefined {
    try {
      return (parse(text)[parent] as Record<string, Table> | undefined)?.[name];
    } catch (error) {
      throw error instanceof TomlError ? new UsageError(`${path}:${error.line}: ${problem}.`, hint) : error;
    }
  }

  const wanted = (table: Table): Table =>
    Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [key, typeof value === 'function' ? value(table[key]) : value]),
    );
  const differs = (table: Table, key: string) => !isDeepStrictEqual(table[key], wanted(table)[key]);
  const remove = (text: string) => (tableIn(text) ? text.replace(sections, '') : text);
  return {
    path,
    replaces(text) {
      const table = tableIn(text) ?? {};
      return Object.keys(fields).some((key) => key in table && differs(table, key));
    },
    add(text) {
      const table = tableIn(text) ?? {};
      if (!Object.keys(fields).some((key) => differs(table, key))) return text;
      const rest = remove(text).replace(/[^\n]$/, '$&\n');
      const ours = `${rest && '\n'}${stringify({ [parent]: { [name]: { ...table, ...wanted(table) } } }).trim()}\n`;
      const merged = rest + (text.includes('\r\n') ? ours.replaceAll('\n', '\r\n') : ours);
      tableIn(merged, `no table can be added to an inline ${parent}`, `Write each server as [${parent}.<name>].`);
      return merged;
    },
    remove,
  };
}
