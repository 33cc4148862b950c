import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { savedPages } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve } from '../support/server.js';

const TEAS = ['assam', 'sencha', 'oolong', 'matcha'];

test('an outage exits 3 and keeps every page, record and export, until --force', async () => {
  let isDown = false;
  const { origin } = await serve({
    '*': (request, response) =>
      (isDown
        ? reply(404)
        : reply(200, `<h1>${request.url!.slice(1) || 'home'}</h1>${links(...TEAS)}`))(
        request,
        response,
      ),
  });
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const exported = async () => {
    await run('export', '--format', 'markdown', '--to', 'md');
    const files = readdirSync(join(cwd, 'md'), { recursive: true, encoding: 'utf8' });
    return files.filter((name) => name.endsWith('.md'));
  };
  await run('crawl', origin, '--select', 'name=h1');
  const before = savedPages(join(cwd, 'crawl'));

  isDown = true;
  const outage = await run('recrawl', '--all');
  expect(outage.code).toBe(3);
  expect(outage.stderr).toMatch(/Not done: most pages of .* now answer 404.*--force takes it\n$/);
  expect(savedPages(join(cwd, 'crawl'))).toEqual(before);
  expect(await exported()).toHaveLength(5);
  expect((await run('export', '--records')).lines()).toHaveLength(5);

  const forced = await run('recrawl', '--force');
  expect(forced.stderr).toContain('5 gone');
  expect(await exported()).toEqual([]);
});
