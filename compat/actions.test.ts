import { expect, test } from 'vitest';
import { scratch } from '../test/support/scratch.js';
import { links, serve } from '../test/support/server.js';
import { cliOf, today } from './cli.js';
import { RELEASES } from './releases.js';

const marked = (path: string) => `<a href="${path}" data-confirm="Sure?">Go</a>`;

test.each(RELEASES)(
  'an action that %s has queued from an unsaved page is left alone',
  async (release) => {
    const site = await serve({ '/': marked('/queued') + links('/page'), '*': 'Done' });
    const flags = ['--dir', scratch(), '--no-save'];
    await cliOf(release).run('crawl', site.origin, '--max-pages', '1', ...flags);
    await today.run('crawl', ...flags);
    expect(site.paths()).toEqual(['/', '/', '/page']);
  },
);

test.each(RELEASES)('the actions that %s has fetched or queued are left alone', async (release) => {
  const site = await serve({
    '/': marked('/fetched') + links('/1/delete', '/page') + marked('/queued') + links('/2/delete'),
    '/page': marked('/shared') + links('/last'),
    '/last': links('/shared'),
    '*': 'Done',
  });
  const flags = ['--dir', scratch(), '-H', 'Cookie: session=1', '-c', '1'];
  await cliOf(release).run('crawl', site.origin, '--max-pages', '4', ...flags);
  expect(site.paths()).toEqual(['/', '/fetched', '/1/delete', '/page']);

  site.requests.length = 0;
  await today.run('recrawl', '--all', ...flags);
  await today.run('crawl', ...flags);
  expect(site.paths()).toEqual(['/', '/page', '/last', '/shared']);
});
