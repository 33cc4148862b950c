import { matches } from '../frontier/rules/policy.js';

/** Whether `--keep` takes a URL. A query such as `?v=2` does not hide the ending of its path. */
export const isKeptUrl = (keep: readonly RegExp[], url: string): boolean =>
  keep.length === 0 || matches(keep, url) || matches(keep, url.split('?', 1)[0]!);
