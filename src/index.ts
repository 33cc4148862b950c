export { crawl } from './crawl/crawl.js';
export { iterate } from './crawl/iterate.js';
export { checkLinks, type CheckOptions } from './check/check.js';
export { recrawl, type RecrawlOptions } from './recrawl/recrawl.js';
export { readCrawl } from './replay/replay.js';
export { readRecords, type ScrapedRecord } from './scrape/records.js';
export { replay } from './replay/replay.js';

export { extractLinks } from './operators/extract-links.js';
export { extractMetadata } from './operators/extract-metadata.js';
export { extractMarkdown } from './operators/extract-markdown.js';
export type { TextOptions } from './text/main-text/selectors.js';
export { extractText, type PageText } from './operators/extract-text.js';
export {
  extractRecords,
  type RecordOptions,
  type RecordSchema,
} from './operators/extract-records.js';
export { fetchAlso } from './operators/fetch-also.js';
export { followLinks, type LinkExtras } from './operators/follow-links.js';
export { when } from './operators/when.js';
export { fetchPage } from './operators/fetch-page.js';
export { follow } from './operators/follow.js';
export { retryPage, type RetryVerdict } from './operators/retry-page.js';
export { savePage } from './operators/save-page.js';

export { classifyPage } from './analysis/categories/operators.js';
export { classifyText } from './analysis/categories/operators.js';
export { trainModel } from './analysis/categories/operators.js';
export { markDuplicates } from './analysis/duplicates/mark-duplicates.js';
export { indexPage } from './analysis/search/search-index.js';
export { searchIndex, type SearchIndex } from './analysis/search/search-index.js';

export { clusterFrontier, type ClusterOptions } from './cluster/cluster-frontier.js';
export { memoryFrontier } from './frontier/storage/memory.js';
export { sqliteFrontier } from './frontier/storage/sqlite.js';

// The other types that those signatures name, so that a program's own declarations can name them.
export type { CheckedLink, Hop, Referrer, Verdict, Warning } from './check/result.js';
export type { FailureKind } from './errors.js';
export type {
  Change,
  CrawlEvent,
  Failed,
  Failure,
  Fetched,
  RecordChange,
  Skipped,
  SkipReason,
} from './frontier/events.js';
export type { Frontier } from './frontier/frontier.js';
export type { SearchHit, SearchOptions } from './analysis/search/search.js';
export type { Page, Ports, Task } from './operators/task.js';
export type { LinkedPage, Pipeline } from './pipeline/crawl.js';
export type { CrawlOptions } from './pipeline/options.js';
export type { Progress } from './pipeline/progress.js';
export type { Seed } from './pipeline/seed.js';
export type { Login } from './pipeline/steps/log-in.js';
export type { Middleware, Reply } from './pipeline/steps/middleware.js';
export type { BodyStore, StoredBody } from './store/body-store.js';
export type { Fields } from './store/records.js';
export type { Classified } from './text/bayes/classifier.js';
export type { Model } from './text/bayes/model.js';
export type { Example } from './text/bayes/train.js';
export type { RenderOptions } from './web/browser/options.js';
export type { Fetch } from './web/fetch.js';
export type { Metadata } from './web/html/metadata.js';
export type { Body } from './web/http/body.js';
export type { Headers, Http, HttpRequest, HttpResponse, Proxies } from './web/http/http.js';
export type { Resolver } from './web/http/node/dns.js';
export type { Link } from './web/url/link.js';
export type { ScopeMode } from './web/url/scope.js';
