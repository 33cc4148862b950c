import { absoluteUrl } from './url.js';

/** A URL that a page names. */
export interface Link<Data = unknown> {
  /** Absolute, without fragment or credentials. A link that is no valid URL stands as written. */
  readonly url: string;
  /** Set for what a page embeds (an image, a script, a style sheet) rather than leads to. */
  readonly embedded?: boolean;
  /** What makes two links the same. By default the URL, with its percent-encoding normalised. */
  readonly key?: string;
  /** Any JSON value. It is stored with the URL and comes back as `task.data`. */
  readonly data?: Data;
}

/** A link that a program named, with its URL made absolute. */
export function resolveLink<Data>(link: string | URL | Link<Data>, base?: string): Link<Data> {
  const named = typeof link === 'string' || link instanceof URL ? { url: String(link) } : link;
  // Checked now, while the fault can still be laid at one page's door.
  JSON.stringify(named.data);
  return { ...named, url: absoluteUrl(named.url, base) };
}
