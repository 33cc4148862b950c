import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

test('a rendered page reads with its token, and neither its links, scripts nor clicks act', async () => {
  const site = await serve({
    '/': `<body><button data-confirm="Sure?" onclick="fetch('/clicked')">Wipe</button><script>
      fetch('/items/1/delete', { method: 'POST' });
      fetch('/api?_wpnonce=1a2b3c').then((r) => r.text()).then((html) => document.body.insertAdjacentHTML('beforeend', html));
    </script>`,
    '/api?_wpnonce=1a2b3c':
      '<p>All the teas that we stock.</p><a href="/marked" data-method="delete">x</a><a href="/leaves">y</a>',
    '/leaves': `<script>location = '/items/2/delete'</script>`,
  });
  const flags = ['--click', 'button', '-H', 'Cookie: session=1'];
  const { stderr } = await rxcrawl(['crawl', site.origin, ...flags], { cwd: scratch() });
  expect(site.paths()).toEqual(['/', '/api?_wpnonce=1a2b3c', '/leaves']);
  expect(stderr).toContain('Skipped 2 (action)');
});
