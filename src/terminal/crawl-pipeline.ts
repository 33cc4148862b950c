import { identity, map, pipe, type OperatorFunction } from 'rxjs';
import { extractLinks } from '../operators/extract-links.js';
import { fetchPage } from '../operators/fetch-page.js';
import { savePage } from '../operators/save-page.js';
import type { Task } from '../operators/task.js';
import type { Extras } from './output/event-line.js';
import { fieldSelector } from '../scrape/select.js';

/** What `crawl` and `recrawl` do with each URL. */
export function crawlPipeline(flags: {
  readonly 'no-save': boolean;
  readonly select: readonly string[];
}): OperatorFunction<Task, Extras> {
  const select = fieldSelector(flags.select);
  return pipe(
    fetchPage(),
    flags['no-save'] ? identity : savePage(),
    extractLinks(),
    map((page) => ({ fields: select(page) })),
  );
}
