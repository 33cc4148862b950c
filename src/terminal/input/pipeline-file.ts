// A file of the user's whose default export is a pipeline. It is run only when a flag names it.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { catchError, defer, isObservable, type OperatorFunction } from 'rxjs';
import { codeOf, FatalError, messageOf, PageError, UsageError } from '../../errors.js';
import type { Task } from '../../operators/task.js';
import type { CrawlOptions } from '../../pipeline/options.js';
import type { Seed } from '../../pipeline/seed.js';
import { settingsOf } from '../../pipeline/settings.js';
import { readUserText } from './user-file.js';

export interface PipelineFile {
  /** As it was typed. */
  readonly path: string;
  readonly operator: OperatorFunction<Task, unknown>;
  readonly seeds: readonly Seed[];
  readonly options: CrawlOptions;
}

/** Gives the modules that a file may import by name, and that must be the command's own copies. */
export type OwnModules = () => Promise<Record<string, unknown>>;

/** The command's copies of these serve where the file's folder has none. */
const LENT = ['zod', 'cheerio'];

/** A path and a line, as a stack trace and a syntax error give them. */
const FRAME = /(?:\(|^ *(?:at )?)((?:\/|[A-Z]:).+?):(\d+):\d+/gm;

export async function loadPipeline(path: string, ownModules: OwnModules): Promise<PipelineFile> {
  const source = readUserText(path);
  const file = realpathSync(path);
  // The command runs without stack traces, which are what tells the line.
  Error.stackTraceLimit = Math.max(Error.stackTraceLimit, 20);
  const folder = join(dirname(file), sep);
  /** The innermost line of the user's own. Node's modules, ours among them, are named by URL and do not match. */
  const placeOf = (error: unknown): string => {
    const { stack = '', message = '' } = Object(error) as Partial<Error>;
    for (const [, at, line] of `${message}\n${stack}`.matchAll(FRAME))
      if (at!.startsWith(folder) && !at!.slice(folder.length).includes('node_modules'))
        return `${at === file ? path : relative('.', at!)}, line ${line}`;
    return path;
  };

  const { createJiti } = await import('jiti');
  const lent = LENT.filter((name) => !canResolve(name, file));
  const own = createRequire(import.meta.url);
  const jiti = createJiti(pathToFileURL(file).href, {
    virtualModules: await ownModules(),
    alias: Object.fromEntries(lent.map((name) => [name, dirname(own.resolve(name))])),
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
  });
  let exported: Record<string, unknown>;
  try {
    exported = (await jiti.evalModule(source, {
      filename: file,
      async: true,
      forceTranspile: true,
    })) as typeof exported;
    settingsOf((exported.options ?? {}) as CrawlOptions);
  } catch (cause) {
    // A call of an imported name is compiled to `(0 , _module.name)`.
    const problem = messageOf(cause)
      .split('\n', 1)[0]!
      .trim()
      .replace(/\(0 , _\w+\.(\w+)\)/, '$1');
    throw new UsageError(`${placeOf(cause)}: ${problem}`, { cause });
  }

  const { seeds = [], options = {} } = exported;
  const given = typeof exported === 'function' ? exported : exported.default;
  if (typeof given !== 'function')
    throw new UsageError(`${path} must export its pipeline: export default pipe(fetchPage(), …)`);
  const operator: PipelineFile['operator'] = (tasks) =>
    defer(() => {
      const results: unknown = (given as PipelineFile['operator'])(tasks);
      if (isObservable(results)) return results;
      throw new UsageError(
        `the default export of ${path} is no operator. Write pipe(fetchPage(), …), and not a function that returns that`,
      );
    }).pipe(
      catchError((cause: unknown) => {
        if ([PageError, UsageError, FatalError].some((ours) => cause instanceof ours)) throw cause;
        throw new PageError('pipeline', `${placeOf(cause)}: ${messageOf(cause)}`, { cause });
      }),
    );
  return { path, operator, seeds: [seeds].flat() as Seed[], options: options as CrawlOptions };
}

function canResolve(name: string, from: string): boolean {
  try {
    return !!createRequire(from).resolve(name);
  } catch (error) {
    return codeOf(error) !== 'MODULE_NOT_FOUND';
  }
}
