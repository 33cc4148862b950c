import type { Audit } from '../../audit/audit.js';
import { auditSummary, notRunLines } from '../../audit/report.js';
import { RULES } from '../../audit/rules.js';
import { countEach } from '../../group-by.js';
import { count, plural } from '../../text/format/figures.js';
import { markup, type Content, type Markup } from '../../text/format/markup.js';
import { crawlVersion } from '../catalog/catalog.js';
import { idOfUrl } from '../catalog/details.js';
import { barChart } from './charts.js';
import { pageOf } from './paging.js';
import { badge, note, notice, table, card, urlLink } from './parts.js';
import { href, type Sources, type Tab, type View } from './view.js';

type Finding = Audit['findings'][number];

const RELATED = 3;
const TONES = { error: 'error', warning: 'redirect' };

/** Shows the last audit, and says so if a later one is to come. */
function withAudit(
  { catalog, background }: Sources,
  show: (audit: Audit) => Content,
): Pick<View, 'body' | 'isLive'> {
  const { result, isCurrent } = background.auditAt(crawlVersion(catalog));
  const words = result
    ? 'The crawl has changed since this audit, and a new one will show here.'
    : 'Auditing the crawl. The findings will show here.';
  const shown =
    typeof result === 'string' ? note(`The audit failed: ${result}`) : result && show(result);
  return { body: [!isCurrent && notice(words), shown], isLive: !isCurrent };
}

function details(sources: Sources, { rule, url, message, related }: Finding): Markup {
  const lines = related.map((other) => markup`<div>${urlLink(sources, other, false)}</div>`);
  // These rules name only the first of the pages that hold a link.
  const id = ['broken-link', 'redirect-chain'].includes(rule) && idOfUrl(sources.catalog, url);
  const rest = [
    lines.slice(RELATED),
    id && markup`<a href="${href('/page', { id, tab: 'in' })}">All links to it</a>`,
  ];
  return markup`${message}${lines.slice(0, RELATED)}
    ${lines.length > RELATED && markup`<details><summary class="soft">and ${count(lines.length - RELATED)} more</summary>${rest}</details>`}`;
}

const unchecked = ({ remedies }: Sources, audit: Audit): Content =>
  audit.notRun.length > 0 &&
  markup`<section class="card untested"><ul>${notRunLines(audit, remedies).map((line) => markup`<li>${line}.</li>`)}</ul></section>`;

function byRule(sources: Sources, audit: Audit): Content {
  const counts = countEach(audit.findings.map(({ rule }) => rule));
  const bars = [...counts].map(([rule, value]) => ({
    label: rule,
    value,
    tone: TONES[RULES[rule].severity],
    link: href('/audit', { rule }),
  }));
  return [
    note(`${auditSummary(audit)}.`),
    bars.length > 0 && card('Findings by rule', barChart(bars)),
    unchecked(sources, audit),
  ];
}

function ofRule(sources: Sources, audit: Audit, rule: Finding['rule'], url: URL): Content {
  const { severity, advice } = RULES[rule];
  const found = audit.findings.filter((finding) => finding.rule === rule);
  const notRun = audit.notRun.filter((shortfall) => shortfall.rule === rule);
  const total = notRun.some(({ stopsRule }) => stopsRule)
    ? 'This rule was not run.'
    : `${plural(found.length, 'finding')}. ${advice}`;
  const [shown, pager] = pageOf(url, found);
  const rows = shown.map(
    (finding) => markup`<tr><td class="half">${urlLink(sources, finding.url, true, 'audit')}</td>
      <td class="half" data-label="Finding">${details(sources, finding)}</td></tr>`,
  );
  return [
    note(markup`${badge(TONES[severity], severity)} ${total} <a href="/audit">All rules</a>`),
    rows.length > 0 && table(markup`<th>URL</th><th>Finding</th>`, rows, 'stacked'),
    pager,
    unchecked(sources, { ...audit, notRun }),
  ];
}

export function auditView(sources: Sources, url: URL): View | undefined {
  const rule = url.searchParams.get('rule') as Finding['rule'] | null;
  if (rule && !Object.hasOwn(RULES, rule)) return undefined;
  const title = rule ? `Audit: ${rule}` : 'Audit';
  const { body, isLive } = withAudit(sources, (audit) =>
    rule ? ofRule(sources, audit, rule, url) : byRule(sources, audit),
  );
  return { title, body: markup`<h1>${title}</h1>${body}`, isLive };
}

/** What was found on a page, and what was found elsewhere that names it, such as a link that it holds. */
export const findingsTab: Tab = (sources, page, url) =>
  withAudit(sources, ({ findings }) => {
    const own = findings.filter(
      (finding) => finding.url === page.url || finding.related.includes(page.url),
    );
    if (own.length === 0) return note('The audit has no finding on this URL.');
    const [shown, pager] = pageOf(url, own);
    const rows = shown.map((finding) => {
      const { rule, severity, url: subject, message } = finding;
      const what =
        subject === page.url
          ? details(sources, finding)
          : [urlLink(sources, subject, false), `: ${message}`];
      return markup`<tr><td class="outcome"><a data-row href="${href('/audit', { rule })}">${badge(TONES[severity], rule)}</a></td>
        <td class="url">${what}<div class="soft">${RULES[rule].advice}</div></td></tr>`;
    });
    return [
      note(`${plural(own.length, 'finding')}.`),
      table(markup`<th>Rule</th><th>Finding</th>`, rows, 'stacked'),
      pager,
    ];
  });
