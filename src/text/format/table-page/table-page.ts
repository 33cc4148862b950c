import { createHash } from 'node:crypto';
import { countEach, groupBy } from '../../../group-by.js';
import { markup, readAsset, readStyle, scriptJson, type Markup } from '../markup.js';
import { count } from '../figures.js';
import { byText } from '../printable.js';

const SCRIPT = readAsset('script.js', import.meta.url);
const STYLE = readStyle('style.css', import.meta.url);

const hash = (source: string): string =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

const POLICY = `default-src 'none'; script-src ${hash(SCRIPT)}; style-src ${hash(STYLE)}; base-uri 'none'; form-action 'none'`;

const MAX_BARS = 8;

/** What the script draws one row from. */
export interface Row {
  readonly severity: string;
  /** The bar of the chart that counts it. */
  readonly bar: string;
  readonly status: string | number | null;
  readonly url: string;
  readonly finding: string;
  readonly referrers: readonly (readonly [url: string, line?: number, text?: string])[];
  /** How many pages refer to it, if only the first are listed, and how to see the rest. */
  readonly pages?: number;
  readonly rest?: string;
  readonly hops?: readonly string[];
  readonly type?: string | null;
  readonly size?: number | null;
  readonly modified?: string | null;
}

export interface TablePage {
  /** Such as `Link check`. */
  readonly kind: string;
  readonly subject: string;
  readonly title: string;
  readonly notes: readonly string[];
  /** What a row is, such as `link`. */
  readonly noun: string;
  /** From the worst to the best. */
  readonly severities: readonly string[];
  /** Each heading, by the field of a row that it shows and sorts on. */
  readonly columns: Readonly<Record<string, string>>;
  /** Within a severity, they keep this order. */
  readonly rows: readonly Row[];
}

/** The names of the chart's bars, longest first. If there are too many, the rest share the bar "other". */
function namedBars(rows: readonly Row[]): Set<string> {
  const totals = countEach(rows.map(({ bar }) => bar));
  const names = [...totals].sort(([a, m], [b, n]) => n - m || byText(a, b)).map(([name]) => name);
  return new Set(names.length > MAX_BARS ? names.slice(0, MAX_BARS - 1) : names);
}

/** A bar for each status, in parts by severity. It is SVG, as the policy forbids `style` attributes. */
function chart({ rows, severities }: TablePage, named: ReadonlySet<string>): Markup {
  const groups = groupBy(rows, ({ bar }) => (named.has(bar) ? bar : 'other'));
  const bars = [...named, 'other']
    .map((name) => [name, groups.get(name) ?? []] as const)
    .filter(([, group]) => group.length > 0);
  const longest = Math.max(...bars.map(([, group]) => group.length));
  const items = bars.map(([name, group]) => {
    // A bar has a least width, so that one 404 among thousands of links is still seen.
    const unit = Math.max(100 / longest, 0.6 / group.length);
    let left = 0;
    const parts = severities.map((severity) => {
      const width = group.filter((row) => row.severity === severity).length * unit;
      const part = markup`<rect class="${severity}" x="${left.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"/>`;
      left += width;
      return width > 0 && part;
    });
    return markup`<li><span>${name}</span> <svg aria-hidden="true">${parts}</svg> <b>${count(group.length)}</b></li>\n`;
  });
  return markup`<ul id="chart" aria-label="Counts by status">${items}</ul>`;
}

function filters({ rows, severities }: TablePage): Markup {
  const button = (name: string, total: number): Markup =>
    markup`<button class="${name}" value="${name}" aria-pressed="${String(name === 'all')}"><b>${count(total)}</b> ${name}</button>`;
  const buttons = severities.map((severity) => {
    const total = rows.filter((row) => row.severity === severity).length;
    return total > 0 && button(severity, total);
  });
  return markup`<div id="verdicts" role="group" aria-label="Filter by verdict">${button('all', rows.length)}${buttons}</div>`;
}

/** One self-contained file, with a chart and a table to sort and filter. */
export function* tablePage(page: TablePage): Iterable<string> {
  const { kind, subject, title, notes, noun, severities, columns } = page;
  const rows = page.rows
    .map((row) => ({ ...row, rank: severities.indexOf(row.severity) }))
    .sort((a, b) => a.rank - b.rank);
  const named = namedBars(rows);
  const headings = Object.entries(columns).map(
    ([key, name]) =>
      markup`<th scope="col" class="${key}"><button value="${key}">${name}</button></th>`,
  );

  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${{ html: POLICY }}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: ${subject}</title>
<style>${{ html: STYLE }}</style>
</head>
<body>
<main>
<header>
<div><p>${kind} of ${subject}</p><h1>${title}</h1>${notes.map((note) => markup`<p>${note}</p>`)}</div>
${chart(page, named)}
</header>
<div id="filters">
${filters(page)}
<input id="search" autocomplete="off" type="search" aria-label="Filter by text" placeholder="Filter by URL, ${columns.status?.toLowerCase()} or any other text">
</div>
<p id="no-script">The table needs JavaScript. If this site blocks it, save the file and open it from disk.</p>
<div id="scroller"><table aria-label="${noun}s" data-noun="${noun}"><thead><tr>${headings}</tr></thead><tbody></tbody></table></div>
<nav aria-label="Pages"><span id="range" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></nav>
</main>
<script id="rows" type="application/json">[`.html;
  for (const [index, row] of rows.entries()) {
    yield `${index > 0 ? ',' : ''}\n${scriptJson(named.has(row.bar) ? row : { ...row, bar: `${row.bar} other` })}`;
  }
  yield `]</script>\n<script>${SCRIPT}</script>\n</body>\n</html>\n`;
}
