import type { BrowserServer } from 'playwright-core';
import type { TestProject } from 'vitest/node';
import { findChromium } from '../../src/web/browser/find.js';
import { findPostgres, startPostgres } from './postgres.js';

declare module 'vitest' {
  interface ProvidedContext {
    browserEndpoint: string;
    postgresUrl: string;
  }
}

/** The installed Chromium, headless, and with no traffic of its own. */
async function startBrowser(): Promise<BrowserServer> {
  const { chromium } = await import('playwright-core');
  return chromium.launchServer({
    executablePath: findChromium(),
    host: '127.0.0.1',
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/** Starts one Chromium and one PostgreSQL for the whole run, each only if a file of the run needs it. */
export default async function setup(project: TestProject): Promise<() => Promise<unknown>> {
  const { config, state } = project.vitest;
  const needs = (ending: string): boolean =>
    config.watch || state.getPaths().some((path) => path.endsWith(ending));
  const [browser, postgres] = await Promise.all([
    needs('.browser.test.ts') && findChromium() ? startBrowser() : undefined,
    needs('.postgres.test.ts') && findPostgres() ? startPostgres() : undefined,
  ]);
  if (browser) project.provide('browserEndpoint', browser.wsEndpoint());
  if (postgres) project.provide('postgresUrl', postgres.url);
  return () => Promise.all([browser?.close(), postgres?.stop()]);
}
