import { createHash } from 'node:crypto';
import type { CheckedLink } from '../result.js';
import { count, plural } from '../../text/format/figures.js';
import { escapeMarkup, scriptJson } from '../../text/format/markup.js';
import { oneLine } from '../../text/format/printable.js';
import { SCRIPT } from './html-script.js';
import { STYLE } from './html-style.js';
import {
  byPlace,
  byText,
  checkSummary,
  findingOf,
  standingOf,
  STANDINGS,
  type CheckReport,
  type Standing,
} from './report.js';

const hash = (source: string): string =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

const POLICY = `default-src 'none'; script-src ${hash(SCRIPT)}; style-src ${hash(STYLE)}; base-uri 'none'; form-action 'none'`;

/** Each heading, by the field of a row that it sorts on. */
const COLUMNS = {
  rank: 'Verdict',
  status: 'Status',
  url: 'URL',
  type: 'Type',
  size: 'Size',
  places: 'Linked from',
};

const MOST_BARS = 8;

interface Entry {
  readonly link: CheckedLink;
  readonly standing: Standing;
  readonly rank: number;
}

/** What the script draws one row from. */
const rowOf = ({ link, standing, rank }: Entry): object => ({
  standing,
  rank,
  status: link.status,
  url: oneLine(link.url),
  finding: oneLine(findingOf(link)),
  hops: link.redirects.map((hop) => oneLine(`${hop.status} → ${hop.location}`)),
  type: link.contentType && oneLine(link.contentType.replace(/;.*/, '')),
  size: link.contentLength,
  modified: link.lastModified && oneLine(link.lastModified),
  referrers: link.referrers
    .toSorted(byPlace)
    .map(({ url, line, text }) => [oneLine(url), line, oneLine(text)]),
});

/** A missing fragment has the status of its page, which would hide it among the 200s. */
function statusOf({ verdict, reason, status }: CheckedLink): string {
  if (verdict === 'skipped') return 'skipped';
  return String(reason === 'fragment' ? reason : (status ?? reason ?? verdict));
}

/** A bar for each status, in parts by standing. It is SVG, as the policy bars `style` attributes. */
function chart(entries: readonly Entry[]): string {
  const groups = new Map<string, Standing[]>();
  for (const { link, standing } of entries) {
    const group = groups.get(statusOf(link)) ?? [];
    group.push(standing);
    groups.set(statusOf(link), group);
  }
  const bars = [...groups].sort(([a, m], [b, n]) => n.length - m.length || byText(a, b));
  if (bars.length > MOST_BARS) {
    bars.push(['other', bars.splice(MOST_BARS - 1).flatMap(([, group]) => group)]);
  }
  const longest = Math.max(...bars.map(([, group]) => group.length));
  const items = bars.map(([name, group]) => {
    // One 404 among thousands must still be seen.
    const unit = Math.max(100 / longest, 0.6 / group.length);
    let left = 0;
    const parts = STANDINGS.map((standing) => {
      const width = group.filter((each) => each === standing).length * unit;
      const part = `<rect class="${standing}" x="${left.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"/>`;
      left += width;
      return width > 0 ? part : '';
    });
    return `<li><span>${escapeMarkup(name)}</span> <svg aria-hidden="true">${parts.join('')}</svg> <b>${count(group.length)}</b></li>`;
  });
  return `<ul id="chart" aria-label="Links by status">${items.join('\n')}</ul>`;
}

function filters(entries: readonly Entry[]): string {
  const button = (name: string, total: number): string =>
    `<button class="${name}" value="${name}" aria-pressed="${name === 'all'}"><b>${count(total)}</b> ${name}</button>`;
  const buttons = STANDINGS.map((standing) => {
    const total = entries.filter((entry) => entry.standing === standing).length;
    return total > 0 ? button(standing, total) : '';
  });
  return `<div id="verdicts" role="group" aria-label="Filter by verdict">${button('all', entries.length)}${buttons.join('')}</div>`;
}

function headline(entries: readonly Entry[]): string {
  const broken = entries.filter(({ standing }) => standing === 'broken').length;
  const noun = entries.some(({ standing }) => standing === 'known')
    ? 'new broken link'
    : 'broken link';
  return broken > 0 ? plural(broken, noun) : `No ${noun}s`;
}

export function* htmlReport(report: CheckReport): Iterable<string> {
  const entries = report.links
    .map((link): Entry => {
      const standing = standingOf(link, report);
      return { link, standing, rank: STANDINGS.indexOf(standing) };
    })
    .sort((a, b) => a.rank - b.rank || byText(a.link.url, b.link.url));
  const title = headline(entries);
  const targets = escapeMarkup(report.targets.join(', '));
  const headings = Object.entries(COLUMNS).map(
    ([key, name]) => `<th scope="col"><button value="${key}">${name}</button></th>`,
  );

  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: ${targets}</title>
<style>${STYLE}</style>
</head>
<body>
<main>
<header>
<div><p>Link check of ${targets}</p><h1>${title}</h1><p>${checkSummary(report)}</p></div>
${chart(entries)}
</header>
<div id="filters">
${filters(entries)}
<input id="search" type="search" aria-label="Filter by text" placeholder="Filter by URL, status, page or link text">
</div>
<p id="no-script">The table of links needs JavaScript. If this site blocks it, save the file and open it from disk.</p>
<div id="scroller"><table aria-label="Links"><thead><tr>${headings.join('')}</tr></thead><tbody></tbody></table></div>
<nav aria-label="Pages"><span id="range" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></nav>
</main>
<script id="rows" type="application/json">[`;
  for (const [index, entry] of entries.entries()) {
    yield `${index > 0 ? ',' : ''}\n${scriptJson(rowOf(entry))}`;
  }
  yield `]</script>\n<script>${SCRIPT}</script>\n</body>\n</html>\n`;
}
