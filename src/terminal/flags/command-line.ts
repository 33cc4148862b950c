import type { Options } from 'yargs';
import type { Flag, Flags, Given } from './flags.js';

function helpOf({ describe, takes, default: text }: Flag): string {
  if (takes === 'many') return `${describe} (repeatable)`;
  return text === undefined ? describe : `${describe} (default: ${text})`;
}

/** @param isShown yargs lays out the help for every run, which is slow, so flags are hidden until it is asked for. */
export function describeFlags(flags: Flags, isShown: boolean): Record<string, Options> {
  const options = Object.entries(flags).map(([name, flag]): [string, Options] => [
    name,
    {
      describe: helpOf(flag),
      alias: flag.alias,
      hidden: !isShown,
      ...(flag.takes === 'nothing' ? { type: 'boolean' } : { type: 'string', nargs: 1 }),
    },
  ]);
  const config: Options = {
    describe: 'JSON file with seeds and any flag',
    type: 'string',
    nargs: 1,
  };
  return { ...Object.fromEntries(options), config };
}

/** Merges what yargs has parsed with the config file. A flag on the command line wins. */
export async function readFlags(
  flags: Flags,
  argv: Record<string, unknown> & { _: (string | number)[] },
  args: readonly string[],
): Promise<Given> {
  const textsOf = (name: string): string[] => {
    // yargs reads `--assets=yes` as false, so a toggle's value is taken as it was typed.
    const spelled = args.findLast((arg) => arg.startsWith(`--${name}=`));
    if (spelled && flags[name]?.takes === 'nothing') return [spelled.slice(`--${name}=`.length)];
    return [argv[name] ?? []].flat().map(String);
  };
  const typed = Object.keys(flags)
    .map((name) => [name, textsOf(name)] as const)
    .filter(([, texts]) => texts.length > 0);
  const path = textsOf('config').at(-1);
  const config =
    path === undefined ? undefined : (await import('./config.js')).readConfig(path, flags);
  return {
    words: argv._.slice(1).map(String),
    seeds: config?.seeds ?? [],
    texts: { ...config?.texts, ...Object.fromEntries(typed) },
  };
}
