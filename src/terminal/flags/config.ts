import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { UsageError } from '../../errors.js';
import { readUserText } from '../input/user-file.js';
import { WORKER_FLAGS } from './cluster-flags.js';
import { CRAWL_FLAGS } from './crawl-flags.js';
import type { Flags, Given } from './flags.js';

/** `max-pages`, `maxPages`, `MAX_PAGES` and `--max-pages` are one name. */
const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** Reads `--config`. One file can serve every command: the flags of `crawl` are never unknown. */
export function readConfig(path: string, flags: Flags): Pick<Given, 'seeds' | 'texts'> {
  const names = new Map<string, string>([['seeds', 'seeds']]);
  for (const name of Object.keys({ ...CRAWL_FLAGS, ...WORKER_FLAGS, ...flags }))
    names.set(plain(name), name);

  const texts: Record<string, string[]> = {};
  for (const [key, value] of Object.entries(readObject(path))) {
    const direct = names.get(plain(key)) ?? names.get(plain(key).replace(/s$/, ''));
    // `"robots": false` is --no-robots.
    const negated = typeof value === 'boolean' ? names.get(`no${plain(key)}`) : undefined;
    const name = direct ?? negated;
    if (!name) throw new UsageError(`${path}: "${key}" is neither "seeds" nor a flag`);
    if (name in texts) throw new UsageError(`${path}: "${name}" is given twice`);
    if (value !== null) texts[name] = textsOf(direct ? value : !value, name, path);
  }
  const { seeds = [], ...rest } = texts;
  return { seeds, texts: rest };
}

function readObject(path: string): object {
  const source = readUserText(path);
  const errors: ParseError[] = [];
  const value: unknown = parse(source, errors, { allowTrailingComma: true });
  if (errors[0]) {
    // The text itself is left out, as it may hold a secret.
    const line = source.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    const problem = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UsageError(`${path}, line ${line}: not valid JSON (${problem})`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new UsageError(`${path} must hold one JSON object, such as {"seeds": ["…"], "depth": 2}`);
  }
  return value;
}

/** These flags may be given as an object, whose keys and values are joined as on the command line. */
const SEPARATORS: Record<string, string> = { header: ': ', select: '=', field: '=' };

function textsOf(value: unknown, name: string, path: string): string[] {
  const separator = SEPARATORS[name];
  return [value].flat().flatMap((item: unknown) => {
    if (['string', 'number', 'boolean'].includes(typeof item)) return String(item);
    if (separator && typeof item === 'object' && item !== null) {
      return Object.entries(item).map(([key, text]) => `${key}${separator}${String(text)}`);
    }
    throw new UsageError(`${path}: "${name}" takes text, a number, true or false, or a list`);
  });
}
