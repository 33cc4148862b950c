// How the options of a program or of a pipeline file meet the flags of a command.
import { UsageError } from '../../errors.js';
import { MANNERS, mannersOf, type CrawlOptions } from '../../pipeline/options.js';
import type { Texts } from './flags.js';

const RENAMED: Readonly<Record<string, string>> = {
  stripParams: 'strip-param',
  assetHosts: 'asset-host',
  robots: 'no-robots',
  robotsMeta: 'no-robots-meta',
};
const TIMES = ['delay', 'outageWait', 'timeout', 'maxTime'];

const flagOf = (option: string): string =>
  RENAMED[option] ?? option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** @param json Options as `mannersOf` gives them. */
export const flagsOfManners = (json: string | undefined): Texts =>
  Object.fromEntries(
    Object.entries(
      JSON.parse(json || '{}') as Record<string, string | number | boolean | string[]>,
    ).map(([option, value]) => {
      const flag = flagOf(option);
      const texts = [flag.startsWith('no-') ? !value : value].flat();
      return [flag, texts.map((text) => `${text}${TIMES.includes(option) ? 'ms' : ''}`)];
    }),
  );

const LIMITS = ['maxPages', 'maxTime', 'retryFailed', 'force'] as const;
/** Those that are not stored as flags, each with the flags that overrule it. */
const OTHERS: Readonly<Record<string, readonly string[]>> = {
  render: ['render', 'wait-for', 'click', 'scroll'],
  ...Object.fromEntries(
    ['cookies', 'login', 'proxy', 'insecure', 'allowPrivate'].map((name) => [name, [flagOf(name)]]),
  ),
  ...Object.fromEntries(
    ['headers', 'middleware', 'deadline', 'http', 'resolve'].map((name) => [name, []]),
  ),
};

/** The options of a pipeline file that are flags as well. */
export function flagsOfOptions(options: CrawlOptions, path: string): Texts {
  const known: readonly string[] = [...MANNERS, ...LIMITS, ...Object.keys(OTHERS)];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown)
    throw new UsageError(
      `${path}: a command takes no option "${unknown}". It takes ${known.join(', ')}`,
    );
  const limits = LIMITS.filter((name) => options[name] !== Infinity).map((name) => [
    name,
    options[name],
  ]);
  return {
    ...flagsOfManners(mannersOf(options)),
    ...flagsOfManners(JSON.stringify(Object.fromEntries(limits))),
  };
}

/** The options that flags have made, with the other options of a file wherever no flag was typed. */
export function withOptions<Made extends CrawlOptions>(
  made: Made,
  options: CrawlOptions,
  typed: Texts,
): Made {
  const holds = ([name]: [string, unknown]): boolean =>
    OTHERS[name]?.every((flag) => !(flag in typed)) ?? false;
  const headers = { ...options.headers, ...made.headers };
  return { ...made, ...Object.fromEntries(Object.entries(options).filter(holds)), headers };
}
