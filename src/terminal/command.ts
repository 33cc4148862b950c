import { UsageError } from '../errors.js';
import type { Flags, Given } from './flags/flags.js';

export interface Command {
  /** What follows the command's name. */
  readonly usage: string;
  readonly flags: Flags;
  readonly examples: readonly (readonly [args: string, purpose: string])[];
  /** Resolves to the exit code, if that is not 0. */
  run(given: Given): Promise<number | void>;
}

export const FOUND_FAULTS = 1;
export const FAILED = 3;
export const INTERRUPTED = 130;

/** For a command that takes no words besides its flags. */
export function refuseWords({ words }: Given): void {
  if (words.length > 0) {
    throw new UsageError(`unexpected argument "${words[0]}"; a crawl folder is named with --dir`);
  }
}
