import type { Page } from '../operators/task.js';
import { standalonePages } from '../pipeline/standalone-page.js';
import { absoluteUrl } from '../web/url/url.js';
import { fakeStore } from './fake-store.js';
import { respond, type FakePage } from './fake-web.js';

/** What `fakePage` takes: an answer as for `fakeWeb`, and the task that it answers. */
export interface FakeTask<Data> extends FakePage {
  /** Default `https://example.test/`. */
  readonly url?: string;
  readonly depth?: number;
  readonly data?: Data;
}

/**
 * A page as `fetchPage()` would emit it, for testing one operator alone. `savePage` keeps it off the disk.
 *
 * ```ts
 * of(fakePage({ body: '<h1>Tea</h1>', links: ['/next'] })).pipe(extractLinks());
 * ```
 */
export function fakePage<Data = unknown>(page: FakeTask<Data> = {}): Page<Data> {
  const { depth = 0, data } = page;
  const url = absoluteUrl(page.url ?? 'https://example.test/');
  const response = respond(page, { url, method: 'GET', headers: {}, maxSize: Infinity });
  return standalonePages({ store: fakeStore() })({ url, depth, data }, response);
}
