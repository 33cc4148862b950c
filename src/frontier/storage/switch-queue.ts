import type { UrlStore } from './url-store.js';

/**
 * Gives the queue to the job named `to`. A recrawl must not run on into all that a limited crawl left
 * queued, so that is set aside until the next crawl. Settled URLs that an earlier job had queued again
 * leave the queue, as that job finds them anew.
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
