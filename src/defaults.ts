import { version } from './version.js';

/** The defaults that the library and the command line share. */
export const DEFAULTS = {
  concurrency: 16,
  hostConcurrency: 4,
  delay: 0,
  retries: 2,
  timeout: 30_000,
  outageWait: 120_000,
  maxSize: 100 * 2 ** 20,
  minInterval: 3_600_000,
  maxInterval: 90 * 24 * 3_600_000,
  scope: 'prefix',
  /** None, so it is detected. */
  defaultEncoding: '',
  userAgent: `rxcrawl/${version}`,
} as const;
