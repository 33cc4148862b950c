// What `crawl --cluster` needs, so that the command can load it with one dynamic import.
export { clusterFrontier } from './cluster-frontier.js';
export { placeLabel, withCluster } from './database/crawls.js';
export { joinCrawl } from './join.js';
export { clusterStatusOf, nextDueOn, resultsOf, seedEnds } from './status.js';
