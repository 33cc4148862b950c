import type { CrawlEvent } from '../../frontier/events.js';
import { GrowthWatch } from '../summary/growth.js';
import { warn } from './messages.js';

/** Takes a crawl's events, and warns of URL spaces that may have no end. */
export function growthWarnings(): (event: CrawlEvent) => void {
  const watch = new GrowthWatch(new Date().getFullYear());
  return (event) => {
    const warning = watch.see(event);
    if (warning !== undefined) warn(warning);
  };
}
