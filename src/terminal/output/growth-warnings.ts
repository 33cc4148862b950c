import type { CrawlEvent } from '../../frontier/events.js';
import { GrowthWatch } from '../../pipeline/report/growth.js';
import type { LiveList } from './live.js';
import { warn, warningLine } from './messages.js';

/** Takes a crawl's events, and warns of URL spaces that may have no end, above the live list if any. */
export function growthWarnings(live: LiveList | undefined): (event: CrawlEvent) => void {
  const watch = new GrowthWatch(new Date().getFullYear());
  return (event) => {
    const warning = watch.see(event);
    if (warning === undefined) return;
    if (live) live.keep(() => warningLine(warning));
    else warn(warning);
  };
}
