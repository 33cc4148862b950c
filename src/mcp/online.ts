import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  defer,
  fromEvent,
  interval,
  merge,
  of,
  ReplaySubject,
  takeUntil,
  type Observable,
} from 'rxjs';
import { z } from 'zod';
import { count, plural } from '../text/format/figures.js';
import { textAnswer } from './answers.js';
import type { FollowedLibrary } from './followed-library.js';
import { offset, textResult } from './server.js';

export interface CrawlCall {
  readonly url: string;
  readonly maxPages: number | undefined;
  readonly stop: Observable<unknown>;
  readonly onProgress: (done: number, queued: number) => void;
}

/** The web, as far as the user lets an agent reach it. */
export interface AgentWeb {
  /** The page limit of a call that names none. */
  readonly maxPages: number;
  fetch(url: string, stop: Observable<unknown>): Promise<{ url: string; markdown: string }>;
  /** Resolves to a summary. */
  crawl(call: CrawlCall): Promise<string>;
}

const PROGRESS_EVERY = 250;

const abortOf = (signal: AbortSignal): Observable<unknown> =>
  defer(() => (signal.aborted ? of(true) : fromEvent(signal, 'abort')));

/** Adds the tools that make requests. The function that it returns stops the crawls, and waits for all calls to end. */
export function addOnlineTools(
  server: McpServer,
  web: AgentWeb,
  current: () => FollowedLibrary,
  interruption: AbortSignal,
): () => Promise<unknown> {
  const closing = new ReplaySubject<void>();
  let fetches: Promise<unknown> | undefined;
  let crawls: Promise<unknown> = Promise.resolve();

  server.registerTool(
    'fetch',
    {
      description:
        'Gets one page from the web, and gives its main text as Markdown. It saves nothing.',
      inputSchema: { url: z.string(), offset },
      annotations: { readOnlyHint: true, openWorldHint: true },
    },
    async (input, { signal }) => {
      const fetching = web.fetch(input.url, merge(abortOf(signal), abortOf(interruption)));
      fetches = Promise.allSettled([fetches, fetching]).then(() => {});
      const { url, markdown } = await fetching;
      return textResult(`Source: ${url}\n\n${textAnswer(markdown, input.offset)}`);
    },
  );

  const limit = z.number().int().min(1).optional();
  server.registerTool(
    'crawl',
    {
      description:
        'Saves a page and those that it leads to within its directory, after which search, read and list have them. The same call carries on where the last one stopped.',
      inputSchema: {
        url: z.string(),
        maxPages: limit.describe(`Pages to add; default ${web.maxPages}`),
      },
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
    },
    async ({ url, maxPages }, { signal, _meta: meta, sendNotification }) => {
      const stop = merge(abortOf(signal), closing);
      let [fetched, told, toldAt] = [0, 0, 0];
      function tell(progress: number, message: string): void {
        const progressToken = meta?.progressToken;
        // The protocol wants each figure to be higher than the last.
        if (progressToken === undefined || progress <= told || Date.now() < toldAt + PROGRESS_EVERY)
          return;
        [told, toldAt] = [progress, Date.now()];
        const params = { progressToken, progress, message };
        sendNotification({ method: 'notifications/progress', params }).catch(() => {});
      }
      const onProgress = (done: number, queued: number): void =>
        tell((fetched = done), `${plural(done, 'page')} fetched, ${count(queued)} queued`);

      // A folder has one writer, so crawls take turns.
      const crawling = crawls.then(() => web.crawl({ url, maxPages, stop, onProgress }));
      crawls = crawling.catch(() => {});
      const summary = await crawling;

      // The answer waits for the index, so that the agent's next search is not partial.
      await interval(PROGRESS_EVERY)
        .pipe(takeUntil(defer(() => current().caughtUp())), takeUntil(stop))
        .forEach(() => {
          const { pending } = current().analyser;
          tell(2 * fetched - pending, `${plural(pending, 'page')} still to be analysed`);
        });
      return textResult(summary);
    },
  );

  return () => {
    closing.next();
    return Promise.all([fetches, crawls]);
  };
}
