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
