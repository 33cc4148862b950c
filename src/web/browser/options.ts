// oxlint-disable-next-line typescript/ban-ts-comment
/** @ts-ignore Playwright is optional, and a program without it must still compile. */
import type { Page as Tab } from 'playwright-core';
import type { Fetch } from '../fetch.js';

export interface RenderOptions {
  /** Sees each page as the server sent it, and picks those to render; `auto` picks script shells. Default: all. */
  readonly when?:
    'auto' | ((page: Fetch & { readonly url: string; readonly data: unknown }) => boolean);
  /** Gets Playwright's page once it is ready, to click or scroll. The DOM is taken when it is quiet again. */
  readonly act?: (tab: Tab) => unknown;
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
