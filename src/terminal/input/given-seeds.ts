import { setImmediate as nextTurn } from 'node:timers/promises';
import { defer, EMPTY, repeat, type Observable } from 'rxjs';
import { namedSeeds, type Given } from '../flags/flags.js';
import { parseSeed } from './seed-url.js';
import { readSeeds } from './seeds.js';
import type { Io } from '../terminal.js';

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
