import { absoluteUrl } from './url.js';

type FormValue = string | number | boolean;

/** A URL that a page names, or a request that a program queues. All but its secrets is stored. */
export interface Link<Data = unknown> {
  /**
   * Absolute, without credentials, and with no fragment but a rendered app's route.
   * A link that is no valid URL stands as written.
   */
  readonly url: string;
  /** Set for what a page embeds (an image, a script, a style sheet) rather than leads to. */
  readonly embedded?: boolean;
  /** Set where the page marks the link as one that acts, such as a "Delete". A crawl skips it. */
  readonly action?: boolean;
  /** @internal Its text is a verb such as "Delete". */
  readonly isLabelledAsAction?: boolean;
  /** @internal It was queued by `follow`. */
  readonly isFollowed?: boolean;
  /** @internal It was picked by `followLinks`. */
  readonly isChosen?: boolean;
  /** What makes two links the same. By default the URL, with its percent-encoding normalised, and the method and body. */
  readonly key?: string;
  /** Any JSON value. It is stored with the URL and comes back as `task.data`. */
  readonly data?: Data;
  /** A higher one goes first, and then the shallower URL. Default 0. */
  readonly priority?: number;
  /** `GET`, `POST`, `PUT`, `PATCH` or `DELETE`. By default POST if there is a body, and else GET. */
  readonly method?: string;
  /** A secret such as `x-api-key` is kept in memory only. Add `Authorization` or `Cookie` with `middleware`. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** A body of type `application/json`. */
  readonly json?: unknown;
  /** A body as a browser sends a form. A list gives a name several values. */
  readonly form?: URLSearchParams | Readonly<Record<string, FormValue | readonly FormValue[]>>;
}

/** A link that a program named, with its URL made absolute. */
export function resolveLink<Data>(
  link: string | URL | Link<Data>,
  base?: string,
  routes = false,
): Link<Data> {
  const named: Link<Data> =
    typeof link === 'string' || link instanceof URL ? { url: String(link) } : link;
  if (named.url === undefined || named.url === null) throw new TypeError('a link needs a url');
  // It throws now for what JSON cannot hold, so that only this page fails and not a later commit.
  JSON.stringify([named.data, named.json]);
  if (!Number.isFinite(named.priority ?? 0))
    throw new TypeError(`the priority of ${named.url} is ${named.priority}, not a finite number`);
  return { ...named, url: absoluteUrl(named.url, base, routes) };
}
