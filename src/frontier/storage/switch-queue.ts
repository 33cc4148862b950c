import type { UrlStore } from './url-store.js';

/**
 * A crawl and a recrawl each set aside the other's unfinished queue, so that a recrawl does not
 * run on into all that a limited crawl left. A recrawl's own pages are still due, if it stopped.
 */
export function switchQueue(urls: UrlStore, to: 'crawl' | 'recrawl'): void {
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
