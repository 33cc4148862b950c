import { messageOf, UsageError } from '../../errors.js';
import { text } from './values.js';

/** One flag: its help, and how its text becomes a value. */
export interface Flag<Value = unknown> {
  readonly describe: string;
  readonly alias?: string;
  readonly takes: 'nothing' | 'one' | 'many';
  /** The default, as it would be typed. */
  readonly default?: string;
  /** Turns the flag's texts, one for each time that it was given, into its value. It throws if one is bad. */
  readonly read: (texts: readonly string[]) => Value;
}

export type Flags = Readonly<Record<string, Flag>>;
export type Values<F extends Flags> = { readonly [Name in keyof F]: ReturnType<F[Name]['read']> };

/** Flags as text, by name. In this form they are merged, and stored with a crawl. */
export type Texts = Readonly<Record<string, readonly string[]>>;

/** What the user gave, on the command line or else in the config file. */
export interface Given {
  /** The arguments that are no flags. */
  readonly words: readonly string[];
  /** The config file's `seeds`. */
  readonly seeds: readonly string[];
  readonly texts: Texts;
}

/** URLs on the command line replace those of the config file. */
export const namedSeeds = ({ words, seeds }: Given): readonly string[] =>
  words.length > 0 ? words : seeds;

type Parse<Value> = (text: string) => Value;
type Extras = Pick<Flag, 'alias'>;

export function toggle(describe: string): Flag<boolean> {
  const read = (texts: readonly string[]): boolean => {
    const text = texts.at(-1)?.toLowerCase() ?? 'false';
    if (text !== 'true' && text !== 'false') throw new Error(`"${text}" is neither true nor false`);
    return text === 'true';
  };
  return { describe, takes: 'nothing', read };
}

export function optional<V>(
  describe: string,
  parse: Parse<V>,
  extras?: Extras,
): Flag<V | undefined> {
  const read = (texts: readonly string[]): V | undefined => texts.map(parse).at(-1);
  return { describe, takes: 'one', read, ...extras };
}

export function withDefault<V>(
  describe: string,
  parse: Parse<V>,
  text: string,
  extras?: Extras,
): Flag<V> {
  const read = (texts: readonly string[]): V => parse(texts.at(-1) ?? text);
  return { describe, takes: 'one', default: text, read, ...extras };
}

export function repeated<V>(describe: string, parse: Parse<V>, extras?: Extras): Flag<V[]> {
  return { describe, takes: 'many', read: (texts) => texts.map(parse), ...extras };
}

/** One of a few words; the first is the default. */
export function choice<const V extends string>(
  describe: string,
  words: readonly [V, ...V[]],
): Flag<V> {
  const parse = (text: string): V => {
    const word = words.find((known) => known === text.toLowerCase());
    if (!word) throw new Error(`"${text}" is not one of ${words.join(', ')}`);
    return word;
  };
  return withDefault(`${describe}: ${words.join(', ')}`, parse, words[0]);
}

export function valuesOf<F extends Flags>(flags: F, texts: Texts): Values<F> {
  const values = Object.entries(flags).map(([name, { read }]) => {
    try {
      return [name, read(texts[name] ?? [])];
    } catch (error) {
      throw new UsageError(`--${name}: ${messageOf(error)}`);
    }
  });
  return Object.fromEntries(values) as Values<F>;
}

export const DIR_FLAG = withDefault('The crawl folder', text, './crawl', { alias: 'o' });

export const OUTPUT_FLAG = choice('Output', ['text', 'json', 'jsonl']);
