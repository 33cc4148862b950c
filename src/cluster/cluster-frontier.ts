import { UsageError } from '../errors.js';
import type { Frontier } from '../frontier/frontier.js';
import { bucketUrl } from './bucket.js';
import { clusterLabel, crawlName } from './database/cluster-url.js';
import { SharedFrontier } from './worker/shared-frontier.js';

export interface ClusterOptions {
  /** Which of the database's crawls to start or join. By default, `default`. */
  readonly name?: string;
  /** How long a silent worker keeps its hosts, in ms. By default, 15 s. */
  readonly lockDuration?: number;
  /** `s3://BUCKET/PREFIX`, to keep bodies there. Needs the package `@aws-sdk/client-s3`. */
  readonly bodies?: string;
}

/**
 * A frontier in PostgreSQL, which any number of processes share. Each gets the events of the URLs
 * that it settles, and completes when the whole crawl has drained. `savePage()` saves into the
 * database. Needs the packages `bullmq` and `pg`.
 */
export function clusterFrontier(url: string, options: ClusterOptions = {}): Frontier {
  const { name = 'default', lockDuration = 15_000, bodies } = options;
  // Refuses what is no PostgreSQL URL.
  clusterLabel(url);
  crawlName(name);
  if (bodies !== undefined) bucketUrl(bodies);
  if (!Number.isInteger(lockDuration) || lockDuration < 200 || lockDuration > 3_600_000) {
    throw new UsageError('lockDuration must be a whole number of ms, from 200 to 3600000');
  }
  // Unsubscribing cannot wait for the hosts to be handed back, so the next crawl does.
  let left: Promise<unknown> = Promise.resolve();
  return {
    kind: 'cluster',
    open(rules) {
      return new SharedFrontier(rules, { url, name, lockDuration, bodies }, left, (leaving) => {
        left = Promise.all([left, leaving]);
      });
    },
  };
}
