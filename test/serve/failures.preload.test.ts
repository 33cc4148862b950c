import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { deadNames } from '../support/dead-names.js';
import { scratch } from '../support/scratch.js';
import { startServe } from '../support/serve.js';
import { links, serve } from '../support/server.js';
import { serveTls } from '../support/tls-server.js';

test('a name that does not resolve and a certificate that is not trusted show with their causes', async () => {
  const untrusted = `${(await serveTls((_request, response) => response.end())).origin}/`;
  const dead = 'http://dead.test/';
  const site = await serve({ '/': links(dead, untrusted) });
  const dir = scratch();
  const seeds = [site.origin, dead, untrusted];
  await rxcrawl(['crawl', ...seeds, '--dir', dir, '--retries', '0', '--outage-wait', '0s'], {
    env: deadNames(scratch(), 0),
  });
  const { origin } = await startServe(dir);
  const shows = (path: string, selector: string) =>
    expect.poll(
      async () => {
        const $ = load(await (await fetch(origin + path)).text());
        return $(selector)
          .toArray()
          .map((element) => $(element).text().replace(/\s+/g, ' ').trim());
      },
      { timeout: 20_000 },
    );

  await shows('/broken', 'tbody tr').toEqual([
    expect.stringMatching(`^dns ${dead}.*dead\\.test.* ${site.origin}/$`),
    expect.stringMatching(`^tls ${untrusted}.*certificate.* ${site.origin}/$`),
  ]);
  await shows('/', '.figure').toContain('Broken 2');
  for (const [id, kind, url] of [
    [2, 'dns', dead],
    [3, 'tls', untrusted],
  ]) {
    await shows('/', '.bars a').toContain(`${kind} 1`);
    await shows(`/urls?outcome=${kind}`, 'td.url').toEqual([url]);
    await shows(`/page?id=${id}`, '.facts dd:has(.badge)').toEqual([
      expect.stringMatching(`^${kind} \\S`),
    ]);
    await shows(`/page?id=${id}&tab=text`, 'main .note').toEqual([
      'The request for it failed. There is no page to show.',
    ]);
  }
  // Both hosts failed when asked for robots.txt, so to the audit their pages are unknown.
  await shows('/audit?rule=broken-link', '.untested li').toContainEqual(
    expect.stringContaining('has not read every page'),
  );
});
