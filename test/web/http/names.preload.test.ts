import { expect, test, vi } from 'vitest';
import { rxcrawl, start } from '../../support/cli.js';
import { deadNames } from '../../support/dead-names.js';
import { scratch } from '../../support/scratch.js';
import { links, serve } from '../../support/server.js';

async function hosts(dead: number, live: number) {
  const server = await serve({ '/': 'Hello' });
  const named = (kind: string, length: number) =>
    Array.from({ length }, (_, n) => `${server.origin.replace('127.0.0.1', `${kind}-${n}.test`)}/`);
  return { server, dead: named('dead', dead), live: named('live', live) };
}

test('live hosts are done while the dead names before them are still being looked up', async () => {
  const { server, dead, live } = await hosts(200, 30);
  const env = deadNames(scratch(), 600_000);
  const { child } = start(['crawl', ...dead, ...live, '--format', 'jsonl'], {
    env,
    cwd: scratch(),
  });
  let printed = '';
  child.stdout!.on('data', (text) => (printed += text));
  await vi.waitFor(() => expect(printed.match(/"status":200/g)).toHaveLength(30), 25_000);
  expect(printed).not.toContain('dead');
  expect(server.paths()).toHaveLength(30);
});

test('check blames the dead names alone, though a lookup outlasts the timeout', async () => {
  const { dead, live } = await hosts(20, 30);
  const site = await serve({ '/': links(...dead, ...live) });
  const args = ['check', site.origin, '--format', 'json', '--timeout', '2s', '--retries', '0'];
  const { stdout } = await rxcrawl(args, { env: deadNames(scratch(), 2500) });
  const broken = JSON.parse(stdout).links.filter(({ verdict }) => verdict !== 'ok');
  expect(broken.map(({ url, reason }) => `${url} ${reason}`).sort()).toEqual(
    dead.map((url) => `${url} dns`).sort(),
  );
});
