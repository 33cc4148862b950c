import { bucketUrl } from '../../cluster/bucket.js';
import { crawlName } from '../../cluster/database/cluster-url.js';
import type { ClusterPlace } from '../../cluster/database/crawls.js';
import { UsageError } from '../../errors.js';
import { parseUrl } from '../../web/url/url.js';
import { optional, valuesOf, withDefault, type Flags, type Texts } from './flags.js';
import { duration } from './values.js';

/** Checks a database's URL. The error does not quote it, since it may hold a password. */
function serverUrl(text: string): string {
  const url = text.trim();
  // A "/", "?" or "#" in a password makes its start look like a host, and its rest like a path.
  const isCut = /^[^/]*\/\/[^/?#@]*:[^/?#@]*[/?#][^=]*@/.test(url);
  if (/^postgres(ql)?:\/\//i.test(url) && !isCut && parseUrl(url)) {
    return url;
  }
  throw new Error(
    'write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # or @ in the password percent-encoded',
  );
}

function lockTime(text: string): number {
  const time = duration(text);
  if (time >= 1000 && time <= 3_600_000) return time;
  throw new Error(`"${text}" is not from 1s to 1h`);
}

/** Which shared crawl a command is about. */
export const CLUSTER_FLAGS = {
  cluster: optional('postgres:// URL of a crawl that machines share', serverUrl),
  name: withDefault('Which crawl in that database', crawlName, 'default'),
};

export const WORKER_FLAGS = {
  ...CLUSTER_FLAGS,
  'lock-time': withDefault("Until a silent worker's hosts go to others", lockTime, '15s'),
  bodies: optional('Keep bodies at s3://BUCKET/PREFIX', bucketUrl),
};

/** The shared crawl that the flags name, if any. Without one, its other flags are a mistake. */
export function clusterPlace(texts: Texts, flags: Flags = CLUSTER_FLAGS): ClusterPlace | undefined {
  const { cluster: url, name } = valuesOf(CLUSTER_FLAGS, texts);
  if (url !== undefined) return { url, name };
  const stray = Object.keys(flags).find((flag) => flag in texts);
  if (stray) throw new UsageError(`--${stray} needs --cluster`);
  return undefined;
}
