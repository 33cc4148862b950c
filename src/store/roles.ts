/** How a URL came to be known, as bits. With none, only `nofollow` pages link to it. */
export const Role = {
  linked: 1,
  embedded: 2,
  sitemap: 4,
  seed: 8,
  listed: 16,
  /** Every link to it is marked as an action. Any other role takes the place of this one. */
  action: 32,
  /** A pipeline has queued it with `follow`. */
  followed: 64,
  /** A pipeline has picked it with `followLinks`. */
  chosen: 128,
} as const;

export const has = ({ roles }: { readonly roles: number }, role: number): boolean =>
  (roles & role) !== 0;

/** A sitemap that a page links to is treated as a page too. */
export const isOnlySitemap = (url: { readonly roles: number }): boolean =>
  has(url, Role.sitemap) && !has(url, Role.linked);

// Conditions on a row of `urls`, for both SQLite and PostgreSQL.
export const IS_SEED = `(roles & ${Role.seed} > 0)`;
export const IS_SITEMAP = `(roles & ${Role.sitemap} > 0)`;
export const IS_ONLY_SITEMAP = `(roles & ${Role.sitemap | Role.linked} = ${Role.sitemap})`;
export const IS_ONLY_EMBEDDED = `(roles = ${Role.embedded})`;
/** Such a URL is not counted among the crawl's pages. */
export const IS_READ_SITEMAP = `(${IS_SITEMAP} AND state = 'fetched')`;
