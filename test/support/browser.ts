import { chromium, type Browser } from 'playwright-core';
import { findChromium } from '../../src/web/browser/find.js';

/** The installed Chromium, headless, and with no traffic of its own. */
export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
