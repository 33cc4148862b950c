import type { UrlStore } from './url-store.js';

/**
 * Any other job sets a crawl's unfinished queue aside, so that it does not run on into all that a
 * limited crawl left. The settled URLs that such a job had queued are its own to queue again.
 */
export function switchQueue(urls: UrlStore, to: string): void {
  const from = urls.note('run') ?? 'crawl';
  if (from === 'crawl' && to === 'crawl') return;
  for (const entry of urls.entries({ todo: 'release' })) {
    if (entry.state !== 'queued') urls.put({ ...entry, todo: undefined });
    else if (from === 'crawl') urls.put({ ...entry, todo: 'later' });
  }
  for (const entry of to === 'crawl' ? urls.entries({ todo: 'later' }) : []) {
    urls.put({ ...entry, todo: 'release' });
  }
  urls.setNote('run', to);
}
