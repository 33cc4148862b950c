import { resolve } from 'node:path';
import { oneLine } from '../../text/format/printable.js';

/** A word as a shell must be given it. */
export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A command on a crawl folder, in quotes, that works as it is typed. */
export function commandOn(dir: string, command: string): string {
  const isDefault = resolve(dir) === resolve('crawl');
  return `"rxcrawl ${command}${isDefault ? '' : ` --dir ${oneLine(quoted(dir.replace(/^-/, './-')))}`}"`;
}
