import { identity, ignoreElements, map, pipe, type OperatorFunction } from 'rxjs';
import { UsageError } from '../errors.js';
import { extractLinks } from '../operators/extract-links.js';
import { extractRecords } from '../operators/extract-records.js';
import { fetchPage } from '../operators/fetch-page.js';
import { savePage } from '../operators/save-page.js';
import type { Page, Task } from '../operators/task.js';
import type { EngineOptions } from '../pipeline/settings.js';
import { isKept, isPageKept } from '../scrape/keep.js';
import { Scraper, type Selectors } from '../scrape/select.js';
import type { Fields } from '../store/records.js';
import { fetchOf } from '../web/fetch.js';
import { FORGETS } from './flags/crawl-flags.js';
import type { Texts } from './flags/flags.js';
import { flagsOfOptions, withOptions } from './flags/option-flags.js';
import { withForgotten } from './flags/stored-flags.js';
import { loadPipeline, type PipelineFile } from './input/pipeline-file.js';
import type { Terminal } from './terminal.js';

/** Which pipeline a command is to run. */
export interface Choice {
  /** `--pipeline` was given, if only to name the built-in one. */
  readonly isNamed: boolean;
  readonly file: PipelineFile | undefined;
  /** The typed flags, over those that the file's options stand for. */
  readonly typed: Texts;
  /** The URLs of the file's seeds. */
  readonly seeds: string[];
}

/** @param hasSeeds The command has seeds, which take the place of the file's. */
export async function choosePipeline(
  texts: Texts,
  terminal: Terminal,
  hasSeeds = false,
): Promise<Choice> {
  const path = texts.pipeline?.at(-1);
  const typed = withForgotten(texts);
  if (path === undefined || path === 'default')
    return { isNamed: !!path, file: undefined, typed, seeds: [] };
  const selector = FORGETS['no-select'].find((name) => texts[name]);
  if (selector)
    throw new UsageError(
      `--${selector} is for the built-in pipeline. In ${path}, extractRecords() makes the records`,
    );
  const loaded = await loadPipeline(path, terminal.ownModules);
  const file = hasSeeds ? { ...loaded, seeds: [] } : loaded;
  const noSelectors = Object.fromEntries(FORGETS['no-select'].map((name) => [name, []]));
  return {
    isNamed: true,
    file,
    typed: { ...flagsOfOptions(file.options, path), ...typed, ...noSelectors },
    seeds: file.seeds.map((seed) =>
      typeof seed === 'object' && 'url' in seed ? seed.url : String(seed),
    ),
  };
}

/** The built-in pipeline would mark a program's URLs as done, without the work that they were queued for. */
export function refuseWithout({ isNamed }: Choice, place: string): void {
  if (isNamed) return;
  throw new UsageError(
    `a pipeline of your own made ${place}. Name it with --pipeline FILE, or run its program again. --pipeline default fetches with the built-in one`,
  );
}

interface PipelineFlags extends Selectors {
  readonly 'no-save': boolean;
  readonly keep: readonly RegExp[];
}

export interface CommandPipeline {
  /** It emits whether `--keep` takes the page, if it knows more of that than the URL tells. */
  readonly operator: OperatorFunction<Task, boolean>;
  readonly file: PipelineFile | undefined;
  readonly scraper: Scraper | undefined;
  readonly keep: readonly RegExp[];
  readonly saves: boolean;
  /** Whether a URL is saved, selected from and printed, as far as the URL itself tells. */
  readonly keeps: (url: string) => boolean;
  /** Adds what goes with this pipeline to the options that the flags have made. */
  readonly options: <Made extends EngineOptions>(made: Made) => Made;
}

/** The page's own DOM would live as long as its visit, and those of a few large pages fill the heap. */
const withPassingDom = (page: Page): Page => ({
  ...page,
  $: fetchOf(page.url, page, page.crawl.context().services.defaultEncoding).$,
});

/** What `crawl` and `recrawl` do with each URL. */
export function crawlPipeline(flags: PipelineFlags, { file, typed }: Choice): CommandPipeline {
  const { keep } = flags;
  const saves = !flags['no-save'];
  const scraper = Scraper.of(flags);
  const keeps = (url: string): boolean => isKept(keep, { url });
  const keepsPage = (page: Page): boolean => keep.length === 0 || isPageKept(keep, page);

  const builtIn = pipe(
    fetchPage(),
    savePage(),
    extractLinks(),
    scraper
      ? extractRecords<Page, Fields, string>((page) => scraper.records(withPassingDom(page)), {
          key: scraper.key,
        })
      : identity,
    map(keepsPage),
  );
  const own: EngineOptions = {
    isOwnPipeline: !!file,
    notes: file ? { pipeline: 'own' } : {},
    wants: { file: (page) => saves && keepsPage(page), records: keepsPage },
    savesPage: file ? undefined : (url) => saves && keeps(url),
    watchesSession: true,
  };
  return {
    operator: file ? pipe(file.operator, ignoreElements()) : builtIn,
    file,
    scraper,
    keep,
    saves,
    keeps,
    options: (made) => ({ ...withOptions(made, file?.options ?? {}, typed), ...own }),
  };
}
