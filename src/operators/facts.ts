import type { Failure } from '../frontier/events.js';
import type { StoredBody } from '../store/body-store.js';
import type { AlsoAnswer, PageRecords } from '../store/records.js';
import type { Fetch } from '../web/fetch.js';
import type { Answer } from '../web/http/answer.js';
import type { Robots } from '../web/robots/robots.js';
import type { SitemapEntry } from '../web/sitemap/sitemap.js';
import type { Link } from '../web/url/link.js';
import type { Body } from '../web/http/body.js';

/** What a stage tells the engine as it runs, so that a later `filter` or `map` hides nothing. */
export type Fact =
  | { readonly type: 'requested' }
  /** A healthy download was given this much time past its timeout. */
  | { readonly type: 'extended'; readonly time: number }
  | { readonly type: 'answered'; readonly answer: Answer; readonly body: Body; readonly at: number }
  | { readonly type: 'failed'; readonly error: Failure }
  /** `retryPage` has turned the answer down. */
  | { readonly type: 'rejected'; readonly after: number | undefined }
  /** The page has been scanned, and has robots meta tags of this content. */
  | { readonly type: 'tagged'; readonly metaTags: readonly string[] }
  | { readonly type: 'linked'; readonly links: readonly Link[] }
  /** A sitemap lists these, or a robots.txt names them. */
  | { readonly type: 'listed'; readonly entries: readonly SitemapEntry[] }
  | {
      readonly type: 'ruled';
      readonly robots: Robots | undefined;
      readonly text: string | undefined;
    }
  /** A stage may have changed the body before it was saved, so the size is the file's. */
  | { readonly type: 'saved'; readonly file: string; readonly bytes: number }
  /** The page is saved under `dir`, so what is fetched beside it is too. */
  | { readonly type: 'kept'; readonly dir: string | undefined }
  | { readonly type: 'also'; readonly answer: AlsoFetch }
  | { readonly type: 'savedAlso'; readonly answer: AlsoAnswer }
  | { readonly type: 'scraped'; readonly records: PageRecords }
  | { readonly type: 'emitted'; readonly value: unknown };

type AlsoFetch = Fetch & StoredBody & { readonly key: string };

/** What the facts of a visit add up to. */
export interface Learned {
  answer?: Answer;
  body?: Body;
  answeredAt?: number;
  /** The first, as it is the likely cause of any other. */
  error?: Failure;
  rejection?: { readonly after: number | undefined };
  metaTags?: readonly string[];
  robots?: Robots;
  robotsText?: string;
  file?: string;
  savedIn?: { readonly dir: string | undefined };
  also?: readonly AlsoAnswer[];
  records?: PageRecords;
  overtime: number;
  links: readonly Link[];
  listed: readonly SitemapEntry[];
  results: unknown[];
}

export function fold(facts: readonly Fact[]): Readonly<Learned> {
  const sum: Learned = { overtime: 0, links: [], listed: [], results: [] };
  for (const fact of facts) {
    if (fact.type === 'extended') sum.overtime += fact.time;
    else if (fact.type === 'answered')
      [sum.answer, sum.body, sum.answeredAt] = [fact.answer, fact.body, fact.at];
    else if (fact.type === 'failed') sum.error ??= fact.error;
    else if (fact.type === 'rejected') sum.rejection = fact;
    else if (fact.type === 'tagged') sum.metaTags = fact.metaTags;
    else if (fact.type === 'linked') sum.links = sum.links.concat(fact.links);
    else if (fact.type === 'listed') sum.listed = fact.entries;
    else if (fact.type === 'ruled') [sum.robots, sum.robotsText] = [fact.robots, fact.text];
    else if (fact.type === 'kept') sum.savedIn = fact;
    else if (fact.type === 'savedAlso') sum.also = [...(sum.also ?? []), fact.answer];
    else if (fact.type === 'scraped') sum.records = joined(sum.records, fact.records);
    else if (fact.type === 'emitted') sum.results.push(fact.value);
    else if (fact.type === 'saved') {
      sum.file = fact.file;
      sum.answer &&= { ...sum.answer, bytes: fact.bytes };
    }
  }
  return sum;
}

/** The records of two stages that have read one page. */
function joined(first: PageRecords | undefined, second: PageRecords): PageRecords {
  if (!first) return second;
  const both = [first, second];
  return {
    items: both.flatMap(({ items }) => items),
    keys: both.flatMap(({ items, keys }) => keys ?? items.map(() => null)),
    digest: both.map(({ digest }) => digest ?? '').join('') || undefined,
    isList: first.isList || second.isList,
  };
}
