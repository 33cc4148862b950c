import { ignoreElements, mergeMap, of, takeUntil, tap } from 'rxjs';
import { crawl } from '../crawl/crawl.js';
import { FatalError, InterruptedError } from '../errors.js';
import { keyOf } from '../frontier/candidate.js';
import { fold } from '../operators/facts.js';
import type { Task } from '../operators/task.js';
import type { EngineOptions } from '../pipeline/settings.js';
import type { ScrapedRecord } from '../scrape/records.js';
import type { Link } from '../web/url/link.js';
import { sameDomain } from '../web/url/scope.js';
import { queuedRequestOf } from '../web/http/queued-request.js';
import { errorOf } from './fetch-one.js';
import type { PipelineFile } from './input/pipeline-file.js';
import type { Terminal } from './terminal.js';

interface Trial {
  readonly records: ScrapedRecord[];
  readonly links: Link[];
}

/** Runs a pipeline on one page, and saves nothing. */
export async function tryPipeline(
  url: string,
  { operator, seeds }: PipelineFile,
  options: EngineOptions,
  terminal: Terminal,
): Promise<Trial> {
  const records: ScrapedRecord[] = [];
  const links = new Map<string, Link>();
  const noteLinks = ({ url: page, crawl: ports }: Task): void => {
    for (const link of fold(ports.context().facts).links) {
      const key = keyOf(link, queuedRequestOf(link));
      const isWanted = options.scope === 'all' || sameDomain(page, link.url);
      if (isWanted && (!links.has(key) || link.data !== undefined)) links.set(key, link);
    }
  };
  const watched = mergeMap((task: Task) =>
    operator(of(task)).pipe(ignoreElements(), tap({ complete: () => noteLinks(task) })),
  );
  const wants = { file: () => false, records: () => true };
  // One page that a person asks for is no crawl, so it has no scope, and robots.txt is not consulted.
  const once = { ...options, scope: 'all', robots: false, maxPages: 1, wants } as const;
  const seed =
    seeds.find((each) => typeof each === 'object' && 'url' in each && each.url === url) ?? url;
  let fault: Error | undefined;
  await of(seed)
    .pipe(crawl(watched, once), takeUntil(terminal.stop))
    .forEach((event) => {
      if (event.type === 'failed') fault = errorOf(event);
      else if (event.type === 'skipped') {
        if (event.depth === 0) fault ??= errorOf(event);
        links.delete(keyOf(event));
      } else if (event.status >= 400)
        fault = new FatalError(`${event.url} answered ${event.status}`);
      else records.push(...(event.records ?? []).map((fields) => ({ url: event.url, fields })));
    });
  if (terminal.isInterrupted) throw new InterruptedError('interrupted');
  if (fault) throw fault;
  return { records, links: [...links.values()] };
}
