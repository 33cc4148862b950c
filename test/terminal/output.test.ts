import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, serve } from '../support/server.js';

const LONG = `/${'long-name-'.repeat(20)}end`;
const GREEN = '\x1b[32m';

/** Crawls with standard output and error posing as a colour terminal. */
async function screenOf(columns: number, env = {}): Promise<string> {
  const tty = { isTTY: true, columns, rows: 24, hasColors: (env) => !env.NO_COLOR };
  const { origin } = await serve({
    '/': links(LONG),
    [LONG]: file('application/vnd.a-long-type', 'x'),
  });
  const { stdout, stderr } = await rxcrawl(['crawl', origin, '--delay', '250ms'], {
    cwd: scratch(),
    env: { TERM: 'xterm-256color', NO_COLOR: '', ...env },
    tty,
  });
  expect(stdout).toBe('');
  return stderr;
}

test.each([45, 100])('the live list is cut to %i columns', async (columns) => {
  const screen = await screenOf(columns);
  expect(screen).toContain(`${GREEN}200`);
  const plain = stripVTControlCharacters(screen);
  expect(plain).toMatch(/1 done · \d queued · 0 failed/);
  expect(/200 +d1 .* 1 B +….*-end/.exec(plain)?.[0]).toHaveLength(columns - 1);
});

test('NO_COLOR keeps the list and drops its colours', async () => {
  const screen = await screenOf(100, { NO_COLOR: '1' });
  expect(screen).toMatch(/200 +d0 +text\/html/);
  expect(screen).not.toMatch(/\[\d+m/);
});
