import { concatAll, from, type Observable } from 'rxjs';
import { interruptible } from '../../interruption.js';
import type { Given } from '../flags/flags.js';
import { parseSeed, readSeeds } from './seeds.js';

/** The seeds on the command line (or else in the config file) and in `--input`; undefined if none. */
export async function givenSeeds(
  { words, seeds }: Given,
  input: string | undefined,
): Promise<Iterable<string> | undefined> {
  const typed = (words.length > 0 ? words : seeds).map(parseSeed);
  if (input === undefined) return typed.length > 0 ? typed : undefined;
  const listed = await readSeeds(input);
  return {
    *[Symbol.iterator]() {
      yield* typed;
      yield* listed;
    },
  };
}

const SEEDS_AT_ONCE = 1000;

/** The seeds, with a turn for the event loop now and then. */
export function seedStream(seeds: Iterable<string>): Observable<string> {
  function* batches(): Iterable<string[]> {
    const batch: string[] = [];
    for (const seed of seeds) if (batch.push(seed) === SEEDS_AT_ONCE) yield batch.splice(0);
    yield batch;
  }
  return from(interruptible(batches())).pipe(concatAll());
}
