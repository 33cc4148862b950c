import { crawl } from 'rxcrawl';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

test.each([
  ['crawl', '--render'],
  ['check', '--render'],
  ['get', '--wait-for=main'],
])('%s %s without a browser says what to install, and fetches nothing', async (command, flag) => {
  const server = await serve({ '/': 'Hello' });
  const args = [command, server.origin, flag, '--chromium', './no-such-browser'];
  const { code, stderr } = await rxcrawl(args, { cwd: scratch() });
  expect(stderr).toMatch(/no-such-browser.*apt install chromium/);
  expect(code).toBe(3);
  expect(server.requests).toEqual([]);
});

test('a pool without tabs is refused', () => {
  expect(() => crawl(undefined, { render: { tabs: 0 } })).toThrow(/tabs must be a whole number/);
});
