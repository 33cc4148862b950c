import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { savedIn } from '../support/saved.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve, type Route } from '../support/server.js';
import { crawlWeb } from '../support/web.js';

const app = (api: string, start = 'Loading…') =>
  `<nav>Teas</nav><div id=root>${start}</div><script>
    fetch('${api}').then(async (answer) => answer.ok && (root.innerHTML = await answer.text()))
  </script>`;

test('a page that a failed request leaves a shell fails, and no other', async () => {
  const pages: Record<string, Route> = {
    '/broken': app('/api/broken?token=hush'),
    '/forbidden': app('/api/private', ''),
    '/no-script': '<div id=app></div><script src=/gone.js></script>',
    '/tracked': `${app('/api/tea')}<script>fetch('/api/broken')</script>`,
    '/plain': '<p>Tea</p><script src=/gone.js></script>',
    '/advert': app('/ads/next'),
  };
  const { origin } = await serve({
    ...pages,
    '/robots.txt': 'User-agent: *\nDisallow: /api/private',
    '/': links(...Object.keys(pages)),
    '/api/tea': 'Assam',
    '/gone.js': reply(404),
    '*': reply(500),
  });
  const { events } = await crawlWeb([origin], { render: true, retries: 0 });
  const failures = events.flatMap((event) => (event.type === 'failed' ? event.error.message : []));
  expect(events).toHaveLength(7);
  expect(failures.sort()).toEqual(
    [
      'api/broken answered 500',
      'api/private failed: robots.txt forbids it',
      'gone.js answered 404',
    ].map((cause) => `the page stayed a shell, as ${origin}/${cause}`),
  );
});

test('a page that loses its text to a failed request keeps its copy, and one that was shortened does not', async () => {
  const text = 'Assam is a black tea from India. '.repeat(20);
  const intro = 'All our teas are listed on this page. '.repeat(5);
  const pages: Record<string, Route> = {
    '/': `<p>${intro}</p>${app('/api')}<script>fetch('/analytics')</script>`,
    '/analytics': reply(500),
    '/api': text,
  };
  const { origin } = await serve(pages);
  const cwd = scratch();
  const body = () => savedIn(join(cwd, 'crawl'))['/'].body;
  await rxcrawl(['crawl', origin, '--render', '--retries=0'], { cwd });

  pages['/api'] = reply(500);
  const { code, stdout } = await rxcrawl(['recrawl', '--all'], { cwd });
  expect(stdout).toContain(`lost most of its text, as ${origin}/api answered 500`);
  expect([code, body()]).toEqual([3, expect.stringContaining(text)]);

  pages['/api'] = 'Sold out';
  await rxcrawl(['recrawl', '--all'], { cwd });
  expect(body()).toContain('Sold out');
});
