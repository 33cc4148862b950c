import { expect, test } from 'vitest';
import { example, linesOf } from './support/example.js';
import { serveProxy } from './support/proxy-server.js';
import { links, reply, serve } from './support/server.js';

test('a "slow down" page goes through the second proxy, and only "load more" is rendered', async () => {
  const [first, second] = [await serveProxy(), await serveProxy()];
  const site = await serve({
    '/': `${links('/guarded', '/more')}<script src=/never.js></script>`,
    '/guarded': (request, response) =>
      reply(200, second.seen.length > 0 ? '<li>guarded' : '<h1>Slow down</h1>')(request, response),
    '/more': `<body><ul><li>shown</ul><button class=more onclick="fetch('/rest').then((r) => r.text())
      .then((html) => (document.querySelector('ul').innerHTML += html))">More</button>`,
    '/rest': '<li>loaded',
  });
  const items = linesOf(
    await example('retry-and-render', [site.origin, first.address, second.address]),
  );
  expect(items.sort()).toEqual(['guarded', 'loaded', 'shown']);
  expect(second.seen).toEqual([`GET ${site.origin}/guarded`]);
  expect(site.paths()).not.toContain('/never.js');
});
