// Feeds each parser seeded runs of its own syntax, at two sizes, and reports every throw and every
// time that grows much faster than the input. Usage: tsx bench/linear.ts [SEED] [CASES] [PARSER]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { readSeeds } from '../src/terminal/input/seeds.js';
import { PageError, UsageError } from '../src/errors.js';
import { fileNameOf } from '../src/store/file-name.js';
import { memoryBody } from '../src/web/http/body.js';
import { charsetOf, mediaTypeOf, startsLikeHtml } from '../src/web/http/content-type.js';
import { parseCookieFile } from '../src/web/http/cookie-file.js';
import { cssReferences } from '../src/web/html/css.js';
import { linkReader } from '../src/web/html/page-links.js';
import { allows, parseRobots, robotsTags } from '../src/web/robots/robots.js';
import { readSitemap } from '../src/web/sitemap/sitemap.js';
import { isTrap } from '../src/web/url/traps.js';
import {
  absoluteUrl,
  normalizeEscapes,
  stripParams,
  withoutCredentials,
} from '../src/web/url/url.js';
import { seededRandom } from '../test/support/random.js';

const [seed = '1', cases = '200', only = ''] = process.argv.slice(2);
const SMALL = 8_000;
const GROWTH = 8;
/** Linear time grows 8 times, and quadratic time 64 times. */
const MAX_TIME_GROWTH = 24;
/** In ms. Shorter times are mostly noise. */
const NOTICEABLE = 20;

const SITE = 'http://site.test/';
const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-linear-'));
const COMMON = [
  ' ',
  '\t',
  '\n',
  '\r',
  'a',
  '0',
  '.',
  ',',
  ';',
  ':',
  '/',
  '"',
  "'",
  '\\',
  'é',
  '\0',
];
const URL_PARTS = 'http:// // @ ? # & = % %2e %C3 ../ [ ] - CON .html';
const MARKUP = '< > </ /> <!-- --> <![CDATA[ ]]> <? <! & &amp; &# =';
const HTML = `${MARKUP} <a <a·href= <a·href=" <base·href= <img·srcset=" <p·style=" url( ( <script> </script <style> <svg> </svg> <math> <desc> <p> </p> <template> <link·rel=" <meta·http-equiv=refresh·content=" <meta·charset=`;

const html = (assets: boolean, contentType: string) => (text: string) =>
  linkReader({ assets, agent: 'bot' })({
    url: SITE,
    contentType,
    bytes: Buffer.from(text),
    defaultEncoding: 'utf-8',
  });
const sitemap = (text: string) =>
  lastValueFrom(readSitemap(memoryBody(Buffer.from(text)), SITE), { defaultValue: [] });
const onSite = (text: string): string => absoluteUrl(SITE + text);

function seeds(text: string): Promise<unknown> {
  writeFileSync(join(dir, 'seeds'), text.replaceAll('\0', ''));
  return readSeeds(join(dir, 'seeds'));
}

/** Each parser, and the pieces of its syntax, in which · is a space. */
const PARSERS: Record<string, [(text: string) => unknown, string]> = {
  'HTML, links': [html(false, 'text/html'), HTML],
  'HTML, assets': [html(true, 'text/html'), HTML],
  XHTML: [html(true, 'application/xhtml+xml'), HTML],
  CSS: [cssReferences, 'url( ( ) @import /* */ image-set( \\41 { } @namespace'],
  'robots.txt': [
    (text) =>
      allows(
        parseRobots(Buffer.from(`User-agent: *\nDisallow: /${text}`), 'bot'),
        SITE + 'a'.repeat(2000),
      ),
    '\nUser-agent:* \nAllow: \nDisallow:/ \nSitemap: \nCrawl-delay: * $ # % %7e',
  ],
  'robots tags': [(text) => robotsTags([text], 'bot'), 'noindex bot: max- unavailable_after - *'],
  'XML sitemap': [
    (text) => sitemap(`<urlset>${text}`),
    `${MARKUP} <url> </url> <loc> </loc> <lastmod> <x> </y> <x· ${SITE}`,
  ],
  'text sitemap': [(text) => sitemap(`${SITE}\n${text}`), `${URL_PARTS} ${SITE}`],
  seeds: [seeds, `${URL_PARTS} ${SITE} url sep= | < > ( ) ]( \` * “ a.test`],
  'cookie file': [parseCookieFile, '# #HttpOnly_ TRUE FALSE a.test\tTRUE\t/\tFALSE\t0\t = -'],
  'file name': [(text) => fileNameOf(onSite(text), 'text/html'), `${URL_PARTS} A ~ *`],
  traps: [(text) => isTrap(onSite(text)), URL_PARTS],
  URL: [
    (text) => [
      withoutCredentials(text),
      normalizeEscapes(text),
      absoluteUrl(text, SITE),
      stripParams(onSite(text), /^a$/),
    ],
    URL_PARTS,
  ],
  'content type': [
    (text) => [mediaTypeOf(text), charsetOf(text), startsLikeHtml(Buffer.from(text))],
    'text/html charset ;charset= = <',
  ],
};

/** In ms. Unlike the clock, it stands still while other processes run. */
function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function timeOf(
  parse: (text: string) => unknown,
  text: string,
  tries: number,
): Promise<number> {
  let best = Infinity;
  for (let left = tries; left > 0; left--) {
    const start = cpuTime();
    try {
      await parse(text);
    } catch (error) {
      // These two are refusals that name a cause.
      if (!(error instanceof UsageError || error instanceof PageError)) throw error;
    }
    best = Math.min(best, cpuTime() - start);
  }
  return best;
}

for (const [name, [parse, syntax]] of Object.entries(PARSERS)) {
  if (!new RegExp(only, 'i').test(name)) continue;
  const random = seededRandom(`${seed} ${name}`);
  const pieces = [...COMMON, ...syntax.split(' ').map((piece) => piece.replaceAll('·', ' '))];
  const some = (least: number): string =>
    Array.from(
      { length: least + Math.floor(random() * 3) },
      () => pieces[Math.floor(random() * pieces.length)],
    ).join('');
  const faults: string[] = [];
  let slowest = 0;
  for (let index = 0; index < Number(cases); index++) {
    // A start, two runs and an end. Every piece gets a turn as the whole of both runs.
    const alone = pieces[index];
    const [start, first, second, end] = [some(0), alone ?? some(1), alone ?? some(1), some(0)];
    const textOf = (size: number): string =>
      start + [first, second].map((unit) => unit.repeat(size / 2 / unit.length)).join('') + end;
    const shape = JSON.stringify({ start, first, second, end });
    try {
      const glance = await timeOf(parse, textOf(SMALL * GROWTH), 1);
      slowest = Math.max(slowest, glance);
      if (glance <= NOTICEABLE || glance < GROWTH * (await timeOf(parse, textOf(SMALL), 1)))
        continue;
      const large = await timeOf(parse, textOf(SMALL * GROWTH), 3);
      // Both take in as much text, so that both pay for garbage collection.
      const small =
        (await timeOf(
          async (text) => {
            for (let n = 0; n < GROWTH; n++) await timeOf(parse, text, 1);
          },
          textOf(SMALL),
          3,
        )) / GROWTH;
      if (large > Math.max(small * MAX_TIME_GROWTH, NOTICEABLE))
        faults.push(`${small.toFixed(1)} ms, then ${large.toFixed(0)} ms: ${shape}`);
    } catch (error) {
      faults.push(`${String(error)}: ${shape}`);
    }
  }
  console.log(
    `${name}: ${faults.length} faults in ${cases} cases; slowest ${slowest.toFixed(0)} ms`,
  );
  for (const fault of faults) console.log(`  ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
rmSync(dir, { recursive: true });
