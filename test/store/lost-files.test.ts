import { readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { crawl, fetchPage, savePage, sqliteFrontier, type Page } from 'rxcrawl';
import { fakePage, fakeWeb } from 'rxcrawl/testing';
import { lastValueFrom, map, of, pipe, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { savedPages } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve, type Handler } from '../support/server.js';
import { filesIn } from '../support/web.js';

const validated: Handler = (request, response) =>
  (request.headers['if-none-match']
    ? reply(304)
    : reply(200, `<p>Begun at ${request.url}, and ended well.`, { etag: '"1"' }))(
    request,
    response,
  );

async function afterPowerCut() {
  const site = await serve({
    '/': links('short', 'empty', 'missing', 'whole', 'blank'),
    '/blank': '',
    '*': validated,
  });
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  await run('crawl', site.origin);
  const dir = join(cwd, 'crawl');
  const before = savedPages(dir);
  const pathOf = (name: string) =>
    join(
      dir,
      Object.keys(before).find((file) => file.includes(name))!,
    );
  truncateSync(pathOf('short'), 20);
  truncateSync(pathOf('empty'));
  rmSync(pathOf('missing'));
  site.requests.length = 0;
  return { site, cwd, dir, run, before };
}

test('a file that is short, empty or missing is in no export and no search', async () => {
  const { site, cwd, run } = await afterPowerCut();
  const found = await run('search', 'begun', '--format', 'jsonl');
  expect(found.lines()).toMatchObject([{ url: `${site.origin}/whole` }]);
  expect(found.stderr).toContain('cannot read 3 saved files');
  for (const format of ['mirror', 'files', 'markdown']) {
    const { stderr } = await run('export', '--format', format, '--to', format);
    expect(stderr, format).toMatch(/cut short/);
    expect(
      filesIn(join(cwd, format))
        .join()
        .match(/Begun at \S+/g),
      format,
    ).toEqual(['Begun at /whole,']);
  }
  await run('export', '--format', 'warc', '--to', 'a.warc');
  expect(
    readFileSync(join(cwd, 'a.warc'), 'utf8').match(/(?<=Target-URI: .*\/)\w+(?=\r)/g),
  ).toEqual(['whole', 'blank']);
});

test.each(['crawl', 'recrawl'])(
  'the next %s fetches those files again, and no other',
  async (command) => {
    const { site, dir, run, before } = await afterPowerCut();
    await run('search', 'begun');
    expect((await run(command)).code).toBe(0);
    expect(site.paths().toSorted()).toEqual(['/empty', '/missing', '/short']);
    expect(savedPages(dir)).toEqual(before);
    expect((await run('changes')).stdout).toBe('');
    const found = await run('search', 'ended', '--format', 'jsonl');
    expect([found.lines().length, found.stderr]).toEqual([4, '']);
  },
);

test('a body that the pipeline has shortened is not taken for a lost one', async () => {
  const http = fakeWeb({ 'https://a.test/': { body: '<p>Tea    and    more' } });
  const { body } = fakePage({ body: '<p>Tea' });
  const pipeline = pipe(
    fetchPage(),
    map((page): Page => ({ ...page, body })),
    savePage(),
  );
  const frontier = sqliteFrontier(scratch());
  const run = () =>
    lastValueFrom(of('https://a.test/').pipe(crawl(pipeline, { http, frontier }), toArray()));
  expect([await run(), await run()]).toMatchObject([[{ bytes: 6 }], []]);
});
