import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load, type CheerioAPI } from 'cheerio';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { mainContent } from '../../src/text/main-text/index.js';
import { words } from './main-text-metrics.js';

/** Each manual's content container, and what in it is navigation. */
const MANUALS = {
  python: ['div.body', ''],
  postgres: ['body', '.navheader, .navfooter'],
  node: ['#apicontent', ''],
  mkdocs: ['div[role=main]', ''],
} as const;
const MIN_KEPT = 0.98;
const MAX_FOREIGN = 0.05;
const BASE = 'https://manual.test/';
const BREAKS = 'p,div,li,dt,dd,td,th,br,pre,h1,h2,h3,h4,h5,h6,summary,caption,blockquote,section';

type Parts = Record<'words' | 'headings' | 'images' | 'code', string[]>;

function partsOf($: CheerioAPI, container: string, url: string): Parts {
  const root = $(container).first();
  root.find('script, style').remove();
  const texts = (selector: string, read: (text: string) => string): string[] =>
    root
      .find(selector)
      .toArray()
      .map((element) => read($(element).text()))
      .filter(Boolean);
  root.find('br').replaceWith('\n');
  const headings = texts('h1,h2,h3,h4,h5,h6', (text) => words(text).join(' '));
  const code = texts('pre', (text) => text.replace(/\s+/g, ''));
  const images = root
    .find('img[src]')
    .toArray()
    .map((image) => new URL(image.attribs.src ?? '', url).href);
  root.find(BREAKS).prepend(' ').append(' ');
  return { words: words(root.text()), headings, code, images };
}

/** The items of `wanted` that `found` lacks, counting repeats. */
function missing(wanted: readonly string[], found: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const item of found) left.set(item, (left.get(item) ?? 0) + 1);
  return wanted.filter((item) => (left.set(item, (left.get(item) ?? 0) - 1).get(item) ?? 0) < 0);
}

/** A section at a time, as the parser takes minutes over a document of megabytes. */
function renderedMarkdown(html: string, url: string): string {
  const sections: string[][] = [[]];
  for (const { markdown, heading } of mainContent(html, url).blocks) {
    if (heading) sections.push([]);
    sections.at(-1)?.push(markdown);
  }
  const options = { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] };
  return sections.map((blocks) => micromark(blocks.join('\n\n'), options)).join('\n');
}

/** Why a page is not whole; undefined if it has no such container. */
function faultsOf(
  html: string,
  url: string,
  container: string,
  navigation: string,
): string[] | undefined {
  const page = load(html);
  if (page(container).length === 0) return undefined;
  if (navigation) page(navigation).remove();
  const wanted = partsOf(page, container, url);
  const rendered = renderedMarkdown(html, url);
  const found = partsOf(load(rendered), 'body', url);
  const lost = missing(wanted.words, found.words);
  const foreign = missing(found.words, wanted.words);
  const some = (items: readonly string[]): string => items.slice(0, 8).join(' ').slice(0, 80);
  return [
    ...(['headings', 'images', 'code'] as const).map((kind) => {
      const gone = missing(wanted[kind], found[kind]);
      return gone.length > 0 ? `lacks ${gone.length} ${kind} (${some(gone)})` : '';
    }),
    lost.length > (1 - MIN_KEPT) * wanted.words.length
      ? `lacks ${lost.length} words (${some(lost)})`
      : '',
    foreign.length > MAX_FOREIGN * found.words.length
      ? `adds ${foreign.length} words (${some(foreign)})`
      : '',
  ].filter(Boolean);
}

/** Prints the share of each manual's pages whose Markdown is whole, and what the others lack. */
export async function evalWholePages(dataDir: string): Promise<void> {
  const sites = process.env.SITES ?? join(dataDir, 'sites');
  for (const [name, [container, navigation]] of Object.entries(MANUALS)) {
    const dir = join(sites, name);
    if (!existsSync(dir)) {
      console.log(`  ${name.padEnd(8)} not measured: ${dir} is missing (SITES names the folder)`);
      continue;
    }
    const pages = readdirSync(dir, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.html'))
      .toSorted()
      .flatMap((path) => {
        const html = readFileSync(join(dir, path), 'utf8');
        const faults = faultsOf(html, BASE + path, container, navigation);
        return faults ? [{ path, faults }] : [];
      });
    const broken = pages.filter(({ faults }) => faults.length > 0);
    const whole = pages.length - broken.length;
    const share = ((100 * whole) / pages.length).toFixed(1);
    console.log(`  ${name.padEnd(8)} ${share}% whole (${whole} of ${pages.length})`);
    for (const { path, faults } of broken.slice(0, 20))
      console.log(`    ${path}: ${faults.join('; ')}`);
  }
}
