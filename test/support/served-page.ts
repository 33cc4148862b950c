import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { sharedBrowser } from './shared.js';
import { query } from './folder.js';
import { startServe } from './serve.js';

/** Shares a browser among a file's tests. Gives a function that serves a crawl folder and opens it. */
export function withBrowser() {
  let browser: Browser;
  beforeAll(async () => void (browser = await sharedBrowser()));
  afterAll(() => browser.close());

  return async (dir: string, viewport = { width: 1280, height: 720 }) => {
    const { origin } = await startServe(dir);
    const page = await browser.newPage({ baseURL: origin, viewport });
    onTestFinished(() => page.close());
    const texts = async (selector: string) =>
      (await page.locator(selector).allInnerTexts()).map((text) =>
        text.replace(/\s+/g, ' ').trim(),
      );
    const soon = <T>(read: () => Promise<T>) =>
      expect.poll(read, { timeout: 30_000, interval: 100 });
    return {
      origin,
      page,
      /** What the open page comes to show by itself. */
      sees: (selector: string) => soon(() => texts(selector)),
      /** What a path comes to show, when it is loaded again and again. */
      shows: (path: string, selector: string) =>
        soon(() => page.goto(path).then(() => texts(selector))),
      /** The path of the view of the crawled URL that ends so. */
      viewOf: (ending: string, tab = '') => {
        const [row] = query(dir, `SELECT id FROM urls WHERE url GLOB '*${ending}'`);
        return `/page?id=${Number(row!.id)}&tab=${tab}`;
      },
    };
  };
}
