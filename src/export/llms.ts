import { writeFile } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { groupBy } from '../group-by.js';
import { markdownIn } from '../text/corpus/sections.js';
import { cutEnd, oneLine } from '../text/format/printable.js';
import { escapeLineStart, escapeText } from '../text/main-text/markdown/escape.js';
import type { ExportJob } from './destination.js';
import { ExportFolder } from './export-folder.js';
import { markdownPages, type ExportedPage } from './pages.js';

const MAX_NOTE = 200;

/** Writes llms.txt, a list of the pages, and llms-full.txt, all of their Markdown. Returns how many. */
export async function exportLlms(job: ExportJob): Promise<number> {
  const { to } = job;
  const out = new ExportFolder(to, job);
  const listed: Listed[] = [];
  async function* whole(): AsyncIterable<string> {
    for await (const [page, blocks] of markdownPages(job)) {
      if (blocks.length === 0 || (page.duplicateOf !== null && !job.allPages)) continue;
      const { url, title, description, category, depth } = page;
      listed.push({ url, title, description, category, depth });
      const [first, ...rest] = blocks;
      const [headline, body] =
        first?.heading?.level === 1
          ? [first.markdown, rest]
          : [`# ${asText(title || url)}`, blocks];
      yield `${headline}\n\nSource: ${url}\n\n${markdownIn(body)}\n\n`;
    }
  }
  await out.write('llms-full.txt', (path) => writeFile(path, whole()));
  await out.write('llms.txt', (path) => writeFile(path, contents(listed)));
  out.close();
  return listed.length;
}

type Listed = Pick<ExportedPage, 'url' | 'title' | 'description' | 'category' | 'depth'>;

/** The site's name and summary, then its pages by category, or else by their top folder. */
function* contents(pages: readonly Listed[]): Iterable<string> {
  const home = pages.find(({ depth }) => depth === 0) ?? pages[0];
  yield `# ${asText(home?.title || (home ? new URL(home.url).host : 'Pages'))}\n`;
  if (home?.description) yield `\n> ${asText(home.description)}\n`;

  const bases = home ? ['.', '/'].map((path) => new URL(path, home.url).href) : [];
  const groups = groupBy(pages, (page) => {
    // A page on another site is listed under its host.
    const base = bases.find((each) => page.url.startsWith(each)) ?? /^\w+:\/\//;
    const folder = /^([^/?#]+)\//.exec(page.url.replace(base, ''))?.[1];
    return page.category ?? unescape(folder ?? 'Pages');
  });
  for (const [name, members] of groups) {
    yield `\n## ${asText(name)}\n\n`;
    for (const { url, title, description } of members) {
      const note = description && `: ${inLine(cutEnd(description, MAX_NOTE))}`;
      yield `- [${inLine(title || url)}](${url.replaceAll('(', '%28').replaceAll(')', '%29')})${note}\n`;
    }
  }
}

/** Many readers of llms.txt show escapes as they are, so `|` gets none. These lines cannot start a table. */
const inLine = (text: string): string => escapeText(oneLine(text)).replaceAll('\\|', '|');

const asText = (text: string): string => escapeLineStart(inLine(text));
