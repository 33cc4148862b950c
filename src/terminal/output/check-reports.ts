import { annotationsOf } from '../../check/report/annotations.js';
import { csvReport, jsonLinesReport, jsonReport, junitReport } from '../../check/report/formats.js';
import { htmlReport } from '../../check/report/html.js';
import {
  checkSummary,
  findingOf,
  incompleteNote,
  listedReferrers,
  onPages,
  problemsOf,
  severityOf,
  type CheckReport,
} from '../../check/report/report.js';
import type { CheckedLink, Referrer } from '../../check/result.js';
import { countEach, groupBy } from '../../group-by.js';
import { githubCommands, sarifLog } from '../../text/format/annotations.js';
import { count } from '../../text/format/figures.js';
import {
  byText,
  cutEnd,
  FIRST_FEW,
  groupText,
  oneLine,
  type Paint,
} from '../../text/format/printable.js';
import { adviceFor } from '../summary/advice.js';

type Writer = (report: CheckReport, paint: Paint) => Iterable<string>;

const WRITERS = {
  text: textReport,
  json: jsonReport,
  jsonl: jsonLinesReport,
  csv: csvReport,
  junit: junitReport,
  html: htmlReport,
  github: (report) => githubCommands(annotationsOf(report)),
  sarif: (report) => sarifLog(annotationsOf(report)),
} satisfies Record<string, Writer>;

type CheckFormat = keyof typeof WRITERS;
export const CHECK_FORMATS = Object.keys(WRITERS) as [CheckFormat, ...CheckFormat[]];

const CHUNK_LENGTH = 64 * 1024;

/** A write for each line would cost more than making the line. */
function* joined(pieces: Iterable<string>): Iterable<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk !== '') yield chunk;
}

/** The report in chunks, each made when it is asked for. Only `text` is painted. */
export const checkReport = (
  format: CheckFormat,
  report: CheckReport,
  paint: Paint,
): Iterable<string> => joined(WRITERS[format](report, paint));

const STYLES = { broken: 'red', known: 'dim', blocked: 'cyan', warning: 'yellow' } as const;
const LABEL_WIDTH = 7;
const TEXT_WIDTH = 60;

const SKIPS: Record<string, string> = {
  external: 'on other hosts, which --no-external leaves alone',
  forge: 'pages of a forge, such as ../../issues, which are no files',
  limit: 'not reached before the check stopped',
  route: 'fragments that only a script can resolve',
};

interface Problem {
  readonly link: CheckedLink;
  readonly label: keyof typeof STYLES;
  readonly referrer: Referrer | undefined;
}

const lineOf = (problem: Problem): number => problem.referrer?.line ?? 0;

function labelOf(link: CheckedLink, report: CheckReport): Problem['label'] {
  const severity = severityOf(link, report);
  return severity === 'ok' || severity === 'skipped' ? 'warning' : severity;
}

/** Pages in the order of their URLs. What no page links to comes first, under the empty name. */
function problemsByPage(links: readonly CheckedLink[], report: CheckReport): [string, Problem[]][] {
  const problems = links.flatMap((link): Problem[] => {
    const label = labelOf(link, report);
    const referrers = link.referrers.length > 0 ? link.referrers : [undefined];
    return referrers.map((referrer) => ({ link, referrer, label }));
  });
  return [...groupBy(problems, ({ referrer }) => referrer?.url ?? '')].sort(([a], [b]) =>
    byText(a, b),
  );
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

const placeText = ({ url, line }: Referrer): string => `${url}, line ${line}`;

function* skipLines(links: readonly CheckedLink[], paint: Paint): Iterable<string> {
  const counts = countEach(
    links
      .filter(({ verdict, warnings }) => verdict === 'skipped' && warnings.length === 0)
      .map(({ reason }) => reason ?? ''),
  );
  for (const [reason, total] of [...counts].sort(([a, m], [b, n]) => n - m || byText(a, b))) {
    const advice = SKIPS[reason] ?? adviceFor(reason);
    yield `${paint('dim', `Skipped ${count(total)} (${reason})${advice && `: ${advice}`}`)}\n`;
  }
}

function* textReport(report: CheckReport, paint: Paint): Iterable<string> {
  const incomplete = incompleteNote(report);
  if (incomplete) yield `${paint('yellow', incomplete)}\n\n`;
  const { alike, single } = problemsOf(report);
  const widespread = new Set(single.filter((link) => listedReferrers(link, report).pages));
  const others = single.filter((link) => !widespread.has(link));

  for (const link of widespread) {
    const { listed, pages = 0 } = listedReferrers(link, report);
    const label = labelOf(link, report);
    yield groupText(`${paint(STYLES[label], label)}  ${paint('bold', oneLine(link.url))}`, [
      `${findingOf(link)}, ${onPages(pages, report)}`,
      ...listed.map(placeText),
    ]);
  }
  for (const [page, ofPage] of problemsByPage(others, report))
    yield* pageLines(page, ofPage, paint);
  for (const links of alike) {
    const label = labelOf(links[0]!, report);
    const kind = links[0]!.warnings.map(({ kind }) => kind).join(' and ') || 'one cause';
    const examples = links
      .slice(0, FIRST_FEW)
      .map(
        (link) =>
          `${link.url}  ${findingOf(link)}${link.referrers[0] ? ` (${placeText(link.referrers[0])})` : ''}`,
      );
    yield groupText(
      `${paint(STYLES[label], label)}  ${paint('bold', kind)}, for ${count(links.length)} links; ${report.remedies.allReferrers}`,
      examples,
    );
  }
  yield* skipLines(report.links, paint);
  const hasFailed = report.links.some((link) => severityOf(link, report) === 'broken');
  yield `${paint(hasFailed ? 'red' : incomplete ? 'yellow' : 'green', checkSummary(report))}\n`;
}
