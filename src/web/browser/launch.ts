import type { Browser, BrowserType } from 'playwright-core';
import { FatalError, messageOf } from '../../errors.js';
import { optionalPeer } from '../../optional-peer.js';
import { findBrowsers } from './find.js';

/** With these, what interception does not see fails, instead of getting round the crawl's rules. */
const OFFLINE = [
  // Addresses as well as names go through these rules.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

async function loadDriver(): Promise<BrowserType> {
  const remedy =
    'rendering needs the package playwright-core. Install it beside rxcrawl: npm install playwright-core';
  return (await optionalPeer<{ chromium: BrowserType }>('playwright-core', remedy)).chromium;
}

/** Chromium refuses to start its sandbox as root. */
const isRoot = (): boolean => process.getuid?.() === 0;

/** A headless Chromium that can reach no network: the first of those installed that starts. */
export async function launch(
  chosen = process.env.RXCRAWL_CHROMIUM,
  sandbox = !isRoot(),
): Promise<Browser> {
  const paths = findBrowsers(chosen);
  if (paths.length === 0) {
    throw new FatalError(
      `rendering needs Chromium or Chrome, and ${chosen ? `"${chosen}" is no program` : 'neither was found'}. ` +
        'Install one (on Debian: apt install chromium)',
      { remedy: 'chromium' },
    );
  }
  const driver = await loadDriver();
  if (sandbox && isRoot())
    throw new FatalError('Chromium has no sandbox under root', { remedy: 'noSandbox' });
  const failures: unknown[] = [];
  for (const path of paths) {
    try {
      return await start(driver, path, sandbox);
    } catch (error) {
      failures.push(error);
    }
  }
  throw new FatalError(failures.map(messageOf).join('; '), { cause: failures[0] });
}

async function start(
  driver: BrowserType,
  executablePath: string,
  chromiumSandbox: boolean,
): Promise<Browser> {
  try {
    return await driver.launch({
      executablePath,
      args: [...OFFLINE, '--disable-gpu'],
      ignoreDefaultArgs: ['--disable-popup-blocking'],
      chromiumSandbox,
      // Playwright would end the process before the crawl has committed its work.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (cause) {
    const log = messageOf(cause);
    const lacksSandbox = /sandboxing failed|No usable sandbox/.test(log);
    const why = lacksSandbox
      ? 'its sandbox does not work here (on Debian: apt install chromium-sandbox)'
      : log.split('\n', 1).join('');
    throw new FatalError(`${executablePath} did not start as a browser: ${why}`, {
      cause,
      remedy: lacksSandbox ? 'noSandbox' : undefined,
    });
  }
}
