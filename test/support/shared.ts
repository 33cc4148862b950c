import { randomBytes } from 'node:crypto';
import pg from 'pg';
import type { Browser } from 'playwright-core';
import { inject } from 'vitest';

/** The run's Chromium. Closing it closes only the pages that were opened through it. */
export async function sharedBrowser(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.connect(inject('browserEndpoint'));
}

/** The URL of an empty database on the run's PostgreSQL. */
export async function newDatabase(): Promise<string> {
  const url = new URL(inject('postgresUrl'));
  const name = `test_${randomBytes(6).toString('hex')}`;
  const client = new pg.Client(url.href);
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return new URL(name, url).href;
}
