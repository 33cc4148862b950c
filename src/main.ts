import { inspect } from 'node:util';
import type { Options } from 'yargs';
import { InterruptedError, UsageError } from './errors.js';
import { withInterruption } from './interruption.js';
import { FAILED, INTERRUPTED, MISUSED, type Command } from './terminal/command.js';
import { valuesOf, type Flag, type Flags, type Given } from './terminal/flags/flags.js';
import { explain, flagHint, noSuchCommand } from './terminal/hints.js';
import type { OwnModules } from './terminal/input/pipeline-file.js';
import { Terminal, type Io } from './terminal/terminal.js';
import { printable } from './text/format/printable.js';
import { version } from './version.js';

import yargs from 'yargs';

declare module 'yargs' {
  interface Argv {
    /** Missing from @types/yargs. */
    usageConfiguration(config: { 'hide-types': boolean }): this;
  }
}

/** A command's code is loaded only when it is asked for, as start-up time counts. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<{ command: Command }>]> = {
  crawl: ['Crawl breadth-first and save the pages', () => import('./commands/crawl.js')],
  check: ['Check the links of a site or a folder', () => import('./commands/check.js')],
  audit: ["Report on a crawled site's quality", () => import('./commands/audit.js')],
  get: ['Print one page', () => import('./commands/get.js')],
  status: [
    'Show what a crawl folder holds, and what is left',
    () => import('./commands/status.js'),
  ],
  recrawl: ['Fetch again what is due', () => import('./commands/recrawl.js')],
  changes: ['List what recrawls found changed, with diffs', () => import('./commands/changes.js')],
  search: ['Search the saved pages', () => import('./commands/search.js')],
  duplicates: ['List groups of near-duplicate pages', () => import('./commands/duplicates.js')],
  train: ['Learn categories from examples', () => import('./commands/train.js')],
  classify: ['Give each page a category', () => import('./commands/classify.js')],
  serve: ['Show the crawl in a browser', () => import('./commands/serve.js')],
  mcp: ['Serve the crawl to AI agents, over MCP', () => import('./commands/mcp.js')],
  export: ['Take the data out', () => import('./commands/export.js')],
  pull: ['Copy a shared crawl into a crawl folder', () => import('./commands/pull.js')],
};

/** What a pipeline file imports must be the copies that the engine runs on. */
const ownModules: OwnModules = async () => {
  const [rxcrawl, rxjs] = await Promise.all([import('./index.js'), import('rxjs')]);
  return { rxcrawl, rxjs, 'rxjs/operators': rxjs };
};

/** In a query, `-word` leaves a word out. A space in front keeps it from being read as flags. */
const asQuery = (arg: string): string =>
  /^-(?!([oh]|-|-[a-z][\w-]*(=.*)?)$)/s.test(arg) ? ` ${arg}` : arg;

/** A database's URL that is typed in the wrong place would be quoted in the refusal. */
const withoutPasswords = (message: string, args: readonly string[]): string =>
  args
    .flatMap((arg) => /postgres(?:ql)?(:\/\/.*@)/is.exec(arg)?.[1] ?? [])
    .reduce((text, login) => text.replaceAll(login, '://…@'), message)
    .replace(/(password=)[^\s&]*[^\s&"]/gi, '$1…');

/**
 * Runs a command line, and resolves to its exit code.
 *
 * @param setV8Flags Only for a command that has the process to itself.
 */
export async function main(
  args: readonly string[],
  io: Io,
  setV8Flags?: (flags: string) => void,
): Promise<number> {
  const terminal = new Terminal(io, ownModules, setV8Flags);
  try {
    return await withInterruption(terminal.signal, () => dispatch(args, terminal));
  } catch (thrown) {
    // Whatever an interruption makes a stream or a thread throw, it is the cause.
    const error: unknown = terminal.signal.reason ?? thrown;
    terminal.tell(`rxcrawl: ${printable(withoutPasswords(explain(error), args))}`);
    if (io.env.RXCRAWL_DEBUG) terminal.tell(inspect(error));
    // yargs throws some of its refusals past `fail`.
    if (error instanceof UsageError || (error as Error).name === 'YError') return MISUSED;
    return error instanceof InterruptedError ? INTERRUPTED : FAILED;
  } finally {
    terminal.close();
  }
}

async function dispatch(words: readonly string[], terminal: Terminal): Promise<number> {
  const typed = words[0] === 'help' && words[1] ? [words[1], '--help'] : words;
  const args = typed[0] === 'search' ? typed.map(asQuery) : typed;
  // Left on, yargs would also take a last word "help" for the flag, though it may name a file.
  const asksForHelp = args[0] === 'help' || args.includes('--help') || args.includes('-h');
  let offeredFlags: readonly string[] = [];
  let run: (() => Promise<number | void>) | undefined;

  const cli = yargs()
    .scriptName('rxcrawl')
    .locale('en')
    .usage('Usage: $0 <command> [options]')
    .example('$0 crawl https://example.com/docs/', 'Save a site under ./crawl')
    .example('$0 crawl --help', "A command's options")
    .version(version)
    .help(asksForHelp)
    .alias('help', 'h')
    // To yargs every value is a string, which would mislead in the help.
    .usageConfiguration({ 'hide-types': true })
    .updateStrings({ 'Not enough arguments following: %s': 'the flag "%s" needs a value' })
    .parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
    })
    .strictOptions()
    .exitProcess(false)
    .wrap(Math.min(terminal.io.stdout.columns || 100, 100))
    .fail((message, error) => {
      throw message
        ? new UsageError(`${message}${flagHint(message, offeredFlags)} (see --help)`)
        : error;
    })
    .command('$0', false, {}, ({ _: [name] }) => {
      throw new UsageError(noSuchCommand(name?.toString(), Object.keys(COMMANDS)));
    });

  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    cli.command(
      name,
      summary,
      async (builder) => {
        const { usage, flags, examples } = (await load()).command;
        offeredFlags = Object.keys(flags);
        const options = describeFlags(flags, asksForHelp);
        if (!asksForHelp) return builder.options(options);
        return builder
          .usage(`Usage: $0 ${name} ${usage ? `${usage} ` : ''}[options]\n\n${summary}`)
          .options(options)
          .example(examples.map(([line, purpose]) => [`$0 ${name} ${line}`.trim(), purpose]));
      },
      async (argv) => {
        const { command } = await load();
        const given = await readFlags(command.flags, argv, args);
        if (!command.takesWords && given.words.length > 0) {
          throw new UsageError(
            `unexpected argument "${given.words[0]}"; a crawl folder is named with --dir`,
          );
        }
        run = () => command.run(valuesOf(command.flags, given.texts), terminal, given);
      },
    );
  }

  // A mistyped command is the fault to report, and not the flags that follow it.
  const isMistyped = args[0] && !args[0].startsWith('-') && !(args[0] in COMMANDS);
  await cli.parseAsync(isMistyped ? args.slice(0, 1) : args, {}, (_error, _argv, help) => {
    if (help) terminal.io.stdout.write(`${help}\n`);
  });
  return (await run?.()) ?? 0;
}

function helpOf({ describe, takes, default: text }: Flag): string {
  if (takes === 'many') return `${describe} (repeatable)`;
  return text === undefined ? describe : `${describe} (default: ${text})`;
}

/** @param isShown yargs lays out the help for every run, which is slow, so flags are hidden until it is asked for. */
function describeFlags(flags: Flags, isShown: boolean): Record<string, Options> {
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
async function readFlags(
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
    path === undefined
      ? undefined
      : (await import('./terminal/flags/config.js')).readConfig(path, flags);
  return {
    words: argv._.slice(1).map(String),
    seeds: config?.seeds ?? [],
    texts: { ...config?.texts, ...Object.fromEntries(typed) },
  };
}
