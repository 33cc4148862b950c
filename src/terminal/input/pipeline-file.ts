// A file of the user's whose default export is a pipeline. It is run only when a flag names it.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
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
const LENT = { zod: () => import('zod'), cheerio: () => import('cheerio') };

export async function loadPipeline(path: string, ownModules: OwnModules): Promise<PipelineFile> {
  const source = readUserText(path);
  const file = realpathSync(path);
  // The command runs without stack traces, which are what tells the line.
  Error.stackTraceLimit = Math.max(Error.stackTraceLimit, 20);
  const placeOf = (error: unknown): string => {
    const { stack = '', message = '' } = Object(error) as Partial<Error>;
    const line = `${message}\n${stack}`.split(`${file}:`)[1]?.match(/^\d+/)?.[0];
    return line ? `${path}, line ${line}` : path;
  };

  const { createJiti } = await import('jiti');
  const virtualModules = await ownModules();
  for (const [name, load] of Object.entries(LENT))
    if (source.includes(name) && !canResolve(name, file)) virtualModules[name] = await load();
  const jiti = createJiti(pathToFileURL(file).href, {
    virtualModules,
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
    const problem = messageOf(cause).split('\n', 1)[0]!.trim();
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
