import type { Ledger } from '../ledger.js';

/**
 * A crawl and a recrawl each set aside the other's unfinished queue, so that a recrawl does not
 * run on into all that a limited crawl left. A recrawl's own pages are still due, if it stopped.
 */
export function switchQueue(ledger: Ledger, to: 'crawl' | 'recrawl'): void {
  const from = ledger.note('run') ?? 'crawl';
  if (from === 'crawl' && to === 'crawl') return;
  for (const entry of ledger.entries({ todo: 'release' })) {
    if (entry.state !== 'queued') ledger.put({ ...entry, todo: undefined });
    else if (from === 'crawl') ledger.put({ ...entry, todo: 'later' });
  }
  for (const entry of to === 'crawl' ? ledger.entries({ todo: 'later' }) : []) {
    ledger.put({ ...entry, todo: 'release' });
  }
  ledger.setNote('run', to);
}
