import type { Flags, Given, Values } from './flags/flags.js';
import type { Terminal } from './terminal.js';

export interface Command<F extends Flags = Flags> {
  /** What the command needs after its name, for the help. */
  readonly usage?: string;
  /** Whether it takes arguments that are no flags. */
  readonly takesWords?: boolean;
  readonly flags: F;
  readonly examples: readonly (readonly [args: string, purpose: string])[];
  /** Resolves to the exit code, if that is not 0. */
  run(flags: Values<F>, terminal: Terminal, given: Given): Promise<number | void>;
}

/** Lets the types of the values follow from the flags. */
export const defineCommand = <F extends Flags>(command: Command<F>): Command => command;

export const FOUND_FAULTS = 1;
export const MISUSED = 2;
export const FAILED = 3;
export const INTERRUPTED = 130;
