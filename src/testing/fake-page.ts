import { fold } from '../operators/facts.js';
import type { Page } from '../operators/task.js';
import { standalonePages } from '../pipeline/standalone-page.js';
import type { Http } from '../web/http/http.js';
import type { Link } from '../web/url/link.js';
import { absoluteUrl } from '../web/url/url.js';
import { respond, type FakePage } from './fake-web.js';
import { defer, of } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import { fileNameOf } from '../store/file-name.js';

/** What `fakePage` takes: an answer as for `fakeWeb`, and the task that it answers. */
export interface FakeTask<Data> extends FakePage {
  /** Default `https://example.test/`. */
  readonly url?: string;
  readonly depth?: number;
  readonly data?: Data;
  readonly referrer?: string;
  /** Answers `fetchAlso`. */
  readonly http?: Http;
}

/**
 * A page as `fetchPage()` would emit it, for testing one operator alone. `savePage` keeps it off the disk.
 * Its `queued` lists the links that operators have queued for it so far.
 *
 * ```ts
 * of(fakePage({ body: '<h1>Tea</h1>', links: ['/next'] })).pipe(extractLinks());
 * ```
 */
export function fakePage<Data = unknown>(
  page: FakeTask<Data> = {},
): Page<Data> & { readonly queued: readonly Link[] } {
  const { depth = 0, data, referrer, http } = page;
  const url = absoluteUrl(page.url ?? 'https://example.test/');
  const response = respond(page, { url, method: 'GET', headers: {}, maxSize: Infinity });
  const made = standalonePages({ store: fakeStore(), http })(
    { url, depth, data, referrer },
    response,
  );
  const get = (): Link[] =>
    fold(made.crawl.context().facts).links.map(
      ({ isFollowed: _f, isChosen: _c, isLabelledAsAction: _l, ...link }) => link,
    );
  return Object.defineProperty(made, 'queued', { get }) as typeof made & { queued: Link[] };
}

export interface FakeStore extends BodyStore {
  /** What was saved, by file name. */
  readonly files: ReadonlyMap<string, Buffer>;
}

/** A body store in memory. As a crawl's `store`, it keeps any `savePage` off the disk. */
export function fakeStore(): FakeStore {
  const files = new Map<string, Buffer>();
  return {
    files,
    save: ({ url, contentType, body, variant }) =>
      defer(() => {
        const name = fileNameOf(url, contentType, variant);
        files.set(name, body.bytes());
        return of(name);
      }),
  };
}
