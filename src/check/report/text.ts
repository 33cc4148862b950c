import { adviceFor } from '../../pipeline/report/reasons.js';
import { count } from '../../text/format/figures.js';
import { cutEnd, oneLine, type Paint } from '../../text/format/printable.js';
import { isProblem, type CheckedLink, type Referrer } from '../result.js';
import { byText, checkSummary, findingOf, severityOf, type CheckReport } from './report.js';

const STYLES = { broken: 'red', known: 'dim', blocked: 'cyan', warning: 'yellow' } as const;
const LABEL_WIDTH = 7;
const TEXT_WIDTH = 60;

const SKIPS: Record<string, string> = {
  external: 'on other hosts, which --no-external leaves alone',
  limit: 'not reached before the check stopped',
  route: 'fragments that only a script can resolve',
};

interface Problem {
  readonly link: CheckedLink;
  readonly label: keyof typeof STYLES;
  readonly referrer: Referrer | undefined;
}

const lineOf = (problem: Problem): number => problem.referrer?.line ?? 0;

/** Pages in the order of their URLs. What no page links to comes first, under the empty name. */
function problemsByPage(report: CheckReport): [string, Problem[]][] {
  const pages = new Map<string, Problem[]>();
  for (const link of report.links) {
    if (!isProblem(link)) continue;
    const severity = severityOf(link, report);
    const label = severity === 'ok' || severity === 'skipped' ? 'warning' : severity;
    for (const referrer of link.referrers.length > 0 ? link.referrers : [undefined]) {
      const page = referrer?.url ?? '';
      const problems = pages.get(page) ?? [];
      problems.push({ link, referrer, label });
      pages.set(page, problems);
    }
  }
  return [...pages].sort(([a], [b]) => byText(a, b));
}

function* pageLines(page: string, problems: Problem[], paint: Paint): Iterable<string> {
  problems.sort((a, b) => lineOf(a) - lineOf(b) || byText(a.link.url, b.link.url));
  const places = problems.map(({ referrer }) => (referrer ? `line ${referrer.line}  ` : ''));
  const width = places.at(-1)?.length ?? 0;
  const indent = ' '.repeat(width + LABEL_WIDTH + 4);

  yield `${paint('bold', oneLine(page) || 'Seeds and sitemap entries')}\n`;
  for (const [index, { link, label, referrer }] of problems.entries()) {
    const place = paint('dim', (places[index] ?? '').padEnd(width));
    const text = cutEnd(oneLine(referrer?.text ?? '').trim(), TEXT_WIDTH);
    const quoted = text && paint('dim', `  "${text}"`);
    yield `  ${place}${paint(STYLES[label], label.padEnd(LABEL_WIDTH))}  ${oneLine(link.url)}${quoted}\n`;
    yield `${indent}${oneLine(findingOf(link))}\n`;
  }
  yield '\n';
}

function* skipLines(links: readonly CheckedLink[], paint: Paint): Iterable<string> {
  const counts = new Map<string, number>();
  for (const { verdict, reason } of links) {
    if (verdict === 'skipped') counts.set(reason ?? '', (counts.get(reason ?? '') ?? 0) + 1);
  }
  for (const [reason, total] of [...counts].sort(([a, m], [b, n]) => n - m || byText(a, b))) {
    const advice = SKIPS[reason] ?? adviceFor(reason);
    yield `${paint('dim', `Skipped ${count(total)} (${reason})${advice && `: ${advice}`}`)}\n`;
  }
}

export function* textReport(report: CheckReport, paint: Paint): Iterable<string> {
  for (const [page, problems] of problemsByPage(report)) yield* pageLines(page, problems, paint);
  yield* skipLines(report.links, paint);
  const hasFailed = report.links.some((link) => severityOf(link, report) === 'broken');
  yield `${paint(hasFailed ? 'red' : 'green', checkSummary(report))}\n`;
}
