import { createHash } from 'node:crypto';
import { readAsset, readStyle } from '../../text/format/assets.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, scriptJson, type Markup } from '../../text/format/markup.js';
import { oneLine } from '../../text/format/printable.js';
import type { CheckedLink } from '../result.js';
import {
  byPlace,
  byText,
  checkSummary,
  findingOf,
  SEVERITIES,
  severityOf,
  type CheckReport,
  type Severity,
} from './report.js';

const SCRIPT = readAsset('assets/script.js', import.meta.url);
const STYLE = readStyle('assets/style.css', import.meta.url);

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

interface Row {
  readonly link: CheckedLink;
  readonly severity: Severity;
  readonly rank: number;
}

/** What the script draws one row from. */
const dataOf = ({ link, severity, rank }: Row): object => ({
  severity,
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

/** A bar for each status, in parts by severity. It is SVG, as the policy bars `style` attributes. */
function chart(rows: readonly Row[]): Markup {
  const groups = new Map<string, Severity[]>();
  for (const { link, severity } of rows) {
    const group = groups.get(statusOf(link)) ?? [];
    group.push(severity);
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
    const parts = SEVERITIES.map((severity) => {
      const width = group.filter((each) => each === severity).length * unit;
      const part = markup`<rect class="${severity}" x="${left.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"/>`;
      left += width;
      return width > 0 && part;
    });
    return markup`<li><span>${name}</span> <svg aria-hidden="true">${parts}</svg> <b>${count(group.length)}</b></li>\n`;
  });
  return markup`<ul id="chart" aria-label="Links by status">${items}</ul>`;
}

function filters(rows: readonly Row[]): Markup {
  const button = (name: string, total: number): Markup =>
    markup`<button class="${name}" value="${name}" aria-pressed="${String(name === 'all')}"><b>${count(total)}</b> ${name}</button>`;
  const buttons = SEVERITIES.map((severity) => {
    const total = rows.filter((row) => row.severity === severity).length;
    return total > 0 && button(severity, total);
  });
  return markup`<div id="verdicts" role="group" aria-label="Filter by verdict">${button('all', rows.length)}${buttons}</div>`;
}

function headline(rows: readonly Row[]): string {
  const broken = rows.filter(({ severity }) => severity === 'broken').length;
  const noun = rows.some(({ severity }) => severity === 'known')
    ? 'new broken link'
    : 'broken link';
  return broken > 0 ? plural(broken, noun) : `No ${noun}s`;
}

export function* htmlReport(report: CheckReport): Iterable<string> {
  const rows = report.links
    .map((link): Row => {
      const severity = severityOf(link, report);
      return { link, severity, rank: SEVERITIES.indexOf(severity) };
    })
    .sort((a, b) => a.rank - b.rank || byText(a.link.url, b.link.url));
  const title = headline(rows);
  const targets = report.targets.join(', ');
  const headings = Object.entries(COLUMNS).map(
    ([key, name]) => markup`<th scope="col"><button value="${key}">${name}</button></th>`,
  );

  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${{ html: POLICY }}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: ${targets}</title>
<style>${{ html: STYLE }}</style>
</head>
<body>
<main>
<header>
<div><p>Link check of ${targets}</p><h1>${title}</h1><p>${checkSummary(report)}</p></div>
${chart(rows)}
</header>
<div id="filters">
${filters(rows)}
<input id="search" type="search" aria-label="Filter by text" placeholder="Filter by URL, status, page or link text">
</div>
<p id="no-script">The table of links needs JavaScript. If this site blocks it, save the file and open it from disk.</p>
<div id="scroller"><table aria-label="Links"><thead><tr>${headings}</tr></thead><tbody></tbody></table></div>
<nav aria-label="Pages"><span id="range" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></nav>
</main>
<script id="rows" type="application/json">[`.html;
  for (const [index, row] of rows.entries()) {
    yield `${index > 0 ? ',' : ''}\n${scriptJson(dataOf(row))}`;
  }
  yield `]</script>\n<script>${SCRIPT}</script>\n</body>\n</html>\n`;
}
