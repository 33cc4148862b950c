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
