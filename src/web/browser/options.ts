export interface RenderOptions {
  /** A CSS selector. A page is ready once it matches, and fails if it does not within `timeout`. */
  readonly waitFor?: string;
  /** A path or a command. Default: RXCRAWL_CHROMIUM, or else the Chromium or Chrome installed. */
  readonly chromium?: string;
  /** Pages rendered at once. Default 4. */
  readonly tabs?: number;
}

export const TABS = 4;

/** A page's clock stands while its requests wait for their turn, but not past this many timeouts. */
export const PACED_TIMEOUTS = 10;
