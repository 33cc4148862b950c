import { csvRow, type Cell } from '../../text/format/csv.js';
import { escapeMarkup } from '../../text/format/markup.js';
import { oneLine, toJson } from '../../text/format/printable.js';
import { isProblem, type CheckedLink, type Referrer } from '../result.js';
import {
  findingOf,
  listedReferrers,
  onPages,
  severityOf,
  isKnown,
  verdictCounts,
  type CheckReport,
  type Severity,
} from './report.js';

const lineOf = (link: CheckedLink, report: CheckReport): string =>
  toJson(isKnown(link, report) ? { ...link, known: true } : link);

export function* jsonLinesReport(report: CheckReport): Iterable<string> {
  for (const link of report.links) yield `${lineOf(link, report)}\n`;
}

/** One link a line, so that grep and diff work on it. */
export function* jsonReport(report: CheckReport): Iterable<string> {
  yield `{"summary":${toJson(verdictCounts(report.links))},"links":[`;
  for (const [index, link] of report.links.entries()) {
    yield `${index > 0 ? ',' : ''}\n${lineOf(link, report)}`;
  }
  yield '\n]}\n';
}

interface Row {
  readonly link: CheckedLink;
  readonly referrer: Referrer | undefined;
  readonly known: boolean;
}

const COLUMNS: Record<string, (row: Row) => Cell> = {
  url: ({ link }) => link.url,
  verdict: ({ link }) => link.verdict,
  status: ({ link }) => link.status,
  statusText: ({ link }) => link.statusText,
  reason: ({ link }) => link.reason,
  message: ({ link }) => link.message,
  referrer: ({ referrer }) => referrer?.url,
  line: ({ referrer }) => referrer?.line,
  text: ({ referrer }) => referrer?.text,
  contentType: ({ link }) => link.contentType,
  contentLength: ({ link }) => link.contentLength,
  lastModified: ({ link }) => link.lastModified,
  redirects: ({ link }) => link.redirects.map((hop) => `${hop.status} ${hop.location}`).join(' > '),
  warnings: ({ link }) => link.warnings.map((warning) => warning.message).join('; '),
  known: ({ known }) => String(known),
  suggestion: ({ link }) => link.suggestion,
};

export function* csvReport(report: CheckReport): Iterable<string> {
  yield csvRow(Object.keys(COLUMNS));
  const columns = Object.values(COLUMNS);
  for (const link of report.links) {
    const known = isKnown(link, report);
    for (const referrer of link.referrers.length > 0 ? link.referrers : [undefined]) {
      yield csvRow(columns.map((column) => column({ link, referrer, known })));
    }
  }
}

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`)
    .join('');

const isSkip = (severity: Severity): boolean => ['known', 'blocked', 'skipped'].includes(severity);

/** It repeats the finding, since some CI systems show the body and not the `message`. */
function details(link: CheckedLink, report: CheckReport): string {
  const { listed, pages } = listedReferrers(link, report);
  const places = listed.map(
    ({ url, line, text }) => `${url}, line ${line}${text && `: "${text}"`}`,
  );
  return escapeMarkup(
    [findingOf(link), ...(pages ? [onPages(pages, report)] : []), ...places]
      .map(oneLine)
      .join('\n'),
  );
}

function outcome(link: CheckedLink, report: CheckReport): string {
  const severity = severityOf(link, report);
  const message = findingOf(link);
  if (severity === 'broken') {
    const type = link.reason ?? severity;
    return `<failure${attributes({ message, type })}>${details(link, report)}</failure>`;
  }
  const skip = isSkip(severity)
    ? `<skipped${attributes({ message: `${severity}: ${message}` })}/>`
    : '';
  return isProblem(link) ? `${skip}<system-out>${details(link, report)}</system-out>` : skip;
}

export function* junitReport(report: CheckReport): Iterable<string> {
  const severities = report.links.map((link) => severityOf(link, report));
  const totals = {
    tests: severities.length,
    failures: severities.filter((severity) => severity === 'broken').length,
    errors: 0,
    time: (report.elapsed / 1000).toFixed(3),
  };
  const skipped = severities.filter(isSkip).length;

  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes({ name: 'rxcrawl check', ...totals })}>\n`;
  yield `  <testsuite${attributes({ name: report.targets.join(' '), ...totals, skipped })}>\n`;
  for (const link of report.links) {
    const names = attributes({ classname: 'links', name: link.url });
    yield `    <testcase${names}>${outcome(link, report)}</testcase>\n`;
  }
  yield '  </testsuite>\n</testsuites>\n';
}
