import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { deflateSync, inflateSync } from 'node:zlib';
import { defer, EMPTY, repeat, type Observable } from 'rxjs';
import { UsageError } from '../../errors.js';
import { interruption } from '../../interruption.js';
import { decodeText } from '../../web/http/decode.js';
import { namedSeeds, type Given } from '../flags/flags.js';
import type { Io } from '../terminal.js';
import { describeFault, parseSeed, seedOrFault } from './seed-url.js';
import { readUserText, unfenced } from './user-file.js';

const MAX_TITLE_LINES = 5;
const MAX_LINE = 65_536;
/** URLs are kept packed, this many together, so that a million take a few megabytes. */
const BATCH = 1000;

const BULLET = /^(?:[-*+•–·]|\d+[.)])\s+/;
const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|[“„](.*)[”“]|‘(.*)’|\[[^\]]*\]\((.*)\))$/;

/**
 * The URLs of a list or of a spreadsheet export; `-` is standard input. Every line is checked
 * before the promise resolves, and the result can be iterated any number of times.
 */
export async function readSeeds(path: string, io: Io): Promise<Iterable<string>> {
  const name = path === '-' ? 'standard input' : path;
  const text = unfenced(await readText(path, name, io));
  const batches: Buffer[] = [];
  const batch: string[] = [];

  function add(entry: string, line: number): void {
    const seed = seedOrFault(entry);
    if (typeof seed === 'string') throw lineError(name, line, describeFault(entry, seed));
    if (batch.push(seed.href) === BATCH) batches.push(pack(batch.splice(0)));
  }

  const { eachCell } = await import('./seed-table.js');
  const isTable = eachCell(text, name, (cell, line) => add(unwrap(cell), line));
  if (!isTable) eachEntry(text, name, add);

  if (batch.length > 0) batches.push(pack(batch));
  if (batches.length === 0) throw new UsageError(`${name} holds no URL`);
  return iterableOver(batches);
}

/** The copy frees the rest of zlib's much larger output buffer. */
const pack = (urls: readonly string[]): Buffer =>
  Buffer.from(deflateSync(urls.join('\n'), { level: 1 }));

const iterableOver = (batches: readonly Buffer[]): Iterable<string> => ({
  *[Symbol.iterator]() {
    for (const batch of batches) yield* inflateSync(batch).toString().split('\n');
  },
});

const lineError = (name: string, line: number, message: string): UsageError =>
  new UsageError(`${name}, line ${line}: ${message}`);

async function readText(path: string, name: string, io: Io): Promise<string> {
  const text =
    path === '-'
      ? decodeText(await buffer(addAbortSignal(interruption.signal, io.stdin)))
      : readUserText(path);
  if (!text.includes('\0')) return text;
  throw new UsageError(`${name} is not text. Save it as UTF-8 text or CSV`);
}

function eachEntry(
  text: string,
  name: string,
  onEntry: (entry: string, line: number) => void,
): void {
  let titlesLeft = MAX_TITLE_LINES;
  for (let start = 0, line = 1; start < text.length; line++) {
    const newline = text.indexOf('\n', start);
    const end = newline < 0 ? text.length : newline;
    if (end - start > MAX_LINE) throw lineError(name, line, `longer than ${MAX_LINE} characters`);
    const entry = entryOf(text.slice(start, end));
    start = end + 1;
    if (entry === '' || (titlesLeft-- > 0 && isTitle(entry))) continue;
    titlesLeft = 0;
    // What follows a space may be a part of the path, a note or another URL.
    if (/\s|^[^?]*[,;]https?:\/\//i.test(entry)) {
      const advice = 'write one URL a line, a space in it as %20, and " #" before a note';
      throw lineError(name, line, describeFault(entry, advice));
    }
    onEntry(entry, line);
  }
}

/** A line without its comment, bullet, quotes and empty cells. */
function entryOf(line: string): string {
  const text = line.split(/(?:^|\s)#/, 1)[0] ?? '';
  let end = text.length;
  while (end > 0 && /[\s,;]/.test(text.charAt(end - 1))) end--;
  const bare = text.slice(0, end).replace(/^[\s,;]+/, '');
  return unwrap(bare.replace(BULLET, ''));
}

function unwrap(entry: string): string {
  // Zero-width characters come along when a URL is copied from a page.
  const visible = entry.replace(/[\u200b\u200e\u200f\u2060]/g, '');
  return (WRAPPED.exec(visible)?.slice(1).join('') ?? visible).trim();
}

/** Words above the list, as opposed to a URL with a mistake in it. */
const isTitle = (entry: string): boolean =>
  !/:\/|\/\/|^\S*\w\.[a-z]/i.test(entry) && typeof seedOrFault(entry) === 'string';

/** The seeds on the command line (or else in the config file) and in `--input`; undefined if none. */
export async function givenSeeds(
  given: Given,
  input: string | undefined,
  io: Io,
): Promise<Iterable<string> | undefined> {
  const typed = namedSeeds(given).map(parseSeed);
  if (input === undefined) return typed.length > 0 ? typed : undefined;
  const listed = await readSeeds(input, io);
  return {
    *[Symbol.iterator]() {
      yield* typed;
      yield* listed;
    },
  };
}

const SEEDS_AT_ONCE = 1000;

/** The seeds, with a turn for the event loop between batches. A short list is given at once. */
export function seedStream(seeds: Iterable<string>): Observable<string> {
  const rest = seeds[Symbol.iterator]();
  let next = rest.next();
  function* batch(): Iterable<string> {
    for (let left = SEEDS_AT_ONCE; left > 0 && !next.done; left--, next = rest.next())
      yield next.value;
  }
  return defer(batch).pipe(repeat({ delay: () => (next.done ? EMPTY : nextTurn()) }));
}
