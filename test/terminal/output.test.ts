import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, serve } from '../support/server.js';

const LONG = `/${'long-name-'.repeat(20)}end`;
const GREEN = '\x1b[32m';

/** Crawls with standard output and error posing as a colour terminal. */
async function screenOf(columns: number, env = {}): Promise<string> {
  const pose = `import { WriteStream } from 'node:tty';
    const { hasColors } = WriteStream.prototype;
    for (const stream of [process.stdout, process.stderr])
      Object.assign(stream, { isTTY: true, columns: ${columns}, rows: 24, hasColors });
    for (const name of ['CI', 'FORCE_COLOR', ${'NO_COLOR' in env ? '' : "'NO_COLOR'"}]) delete process.env[name];`;
  const NODE_OPTIONS = `--import "data:text/javascript,${encodeURIComponent(pose)}"`;
  const { origin } = await serve({
    '/': links(LONG),
    [LONG]: file('application/vnd.a-long-type', 'x'),
  });
  const { stdout, stderr } = await rxcrawl(['crawl', origin, '--delay', '250ms'], {
    cwd: scratch(),
    env: { NODE_OPTIONS, TERM: 'xterm-256color', ...env },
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
