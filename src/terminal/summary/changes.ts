import type { Change, CrawlEvent } from '../../frontier/events.js';
import { count } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { isPageStatus } from '../../web/http/http.js';
import { isSitemapUrl } from '../../web/sitemap/sitemap.js';
import { commandOn, total } from './advice.js';

const URLS_TO_LIST = 20;

const countsText = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([change, value]) => `${count(value)} ${change}`)
    .join(', ');

/** What a recrawl found, for its summary. */
export class ChangeTally {
  private readonly counts: Record<Change, number> = { new: 0, changed: 0, unchanged: 0, gone: 0 };
  private readonly records = { new: 0, changed: 0, gone: 0 };
  private readonly lines: string[] = [];

  /** What became of the first seed that was refused. */
  private refusal: string | undefined;
  /** The redirects that lead from seeds which were pages. What is there, such as a notice, is not the site. */
  private readonly detours = new Set<string>();
  /** The first few URLs that gave a page. */
  private readonly pages: string[] = [];

  /** That refusal, if the recrawl has seen nothing of the site. */
  get deadSeeds(): string[] | undefined {
    const isBlind = this.pages.every((url) => this.detours.has(url));
    return this.refusal && isBlind ? [this.refusal] : undefined;
  }

  count(event: CrawlEvent): void {
    this.refusal ??= seedRefusal(event);
    if (event.type !== 'fetched') return;
    const { url, status, location } = event;
    if (location && (seedRefusal(event) ?? this.detours.has(url))) this.detours.add(location);
    if ((isPageStatus(status) || status === 304) && this.pages.length < URLS_TO_LIST)
      this.pages.push(url);
    for (const { change } of event.recordChanges ?? []) this.records[change]++;
    if (!event.change) return;
    this.counts[event.change]++;
    if (event.change === 'unchanged' || this.lines.length >= URLS_TO_LIST) return;
    this.lines.push(`  ${event.change.padEnd(7)}  ${oneLine(event.url)}`);
  }

  summary(dir: string): string[] {
    const { counts, records, lines } = this;
    const more = counts.new + counts.changed + counts.gone - lines.length;
    return [
      countsText(counts),
      ...lines.toSorted(),
      ...(more > 0
        ? [`  and ${count(more)} more, which ${commandOn(dir, 'changes --all-pages')} lists`]
        : []),
      ...(total(records) > 0
        ? [`Records: ${countsText(records)}, which ${commandOn(dir, 'changes --records')} lists`]
        : []),
    ];
  }
}

function seedRefusal(event: CrawlEvent): string | undefined {
  if (event.depth > 0 || isSitemapUrl(event.url)) return undefined;
  if (event.type === 'failed') return `${event.url} failed: ${event.error.message}`;
  if (event.type !== 'fetched' || event.status < 300 || event.change) return undefined;
  const target = event.location ? `, a redirect to ${event.location.split('?', 1)[0]}` : '';
  return `${event.url} answered ${event.status}${target}`;
}
