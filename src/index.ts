export { crawl } from './pipeline/crawl.js';
export type { CrawlOptions } from './pipeline/options.js';
export { checkLinks, type CheckOptions } from './check/check.js';
export type { CheckedLink } from './check/result.js';
export { recrawl, type RecrawlOptions } from './recrawl/recrawl.js';
export type { Seed } from './pipeline/seed.js';

export { extractLinks } from './operators/extract-links.js';
export { extractText } from './operators/extract-text.js';
export { indexPage } from './library/search/index-page.js';
export { classifyPage } from './library/categories/classify-page.js';
export { markDuplicates } from './library/duplicates/mark-duplicates.js';
export { fetchPage } from './operators/fetch-page.js';
export { follow } from './operators/follow.js';
export { savePage } from './operators/save-page.js';
export type { Page, Task } from './operators/task.js';

export type { CrawlEvent, Failed, Fetched, Skipped } from './frontier/events.js';
export type { Frontier } from './frontier/frontier.js';
export { clusterFrontier, type ClusterOptions } from './cluster/cluster-frontier.js';
export { memoryFrontier } from './frontier/storage/memory.js';
export { sqliteFrontier } from './frontier/storage/sqlite.js';

export { searchIndex, type SearchIndex } from './library/search/search-index.js';
export type { BodyStore } from './store/body-store.js';
export type { Http } from './web/http/http.js';
export type { Link } from './web/url/link.js';
