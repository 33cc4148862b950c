import { count, plural, timeSpan } from '../../text/format/figures.js';
import { oneLine, byText } from '../../text/format/printable.js';
import { tablePage, type Row } from '../../text/format/table-page/table-page.js';
import type { CheckedLink } from '../result.js';
import {
  findingOf,
  incompleteNote,
  listedReferrers,
  SEVERITIES,
  severityOf,
  type CheckReport,
} from './report.js';

const COLUMNS = {
  rank: 'Verdict',
  status: 'Status',
  url: 'URL',
  type: 'Type',
  size: 'Size',
  places: 'Linked from',
};

function rowOf(link: CheckedLink, report: CheckReport): Row {
  const { verdict, reason, status } = link;
  const { listed, pages } = listedReferrers(link, report);
  return {
    severity: severityOf(link, report),
    // A missing fragment has the status of its page, which would hide it among the 200s.
    bar:
      verdict === 'skipped' && link.warnings.length === 0
        ? verdict
        : String(reason === 'fragment' ? reason : (status ?? reason ?? verdict)),
    status,
    url: oneLine(link.url),
    finding: oneLine(findingOf(link)),
    hops: link.redirects.map((hop) => oneLine(`${hop.status} → ${hop.location}`)),
    type: link.contentType && oneLine(link.contentType.replace(/;.*/, '')),
    size: link.contentLength,
    modified: link.lastModified && oneLine(link.lastModified),
    referrers: listed.map(({ url, line, text }) => [oneLine(url), line, oneLine(text)]),
    pages,
    rest: pages ? report.remedies.allReferrers : undefined,
  };
}

export function htmlReport(report: CheckReport): Iterable<string> {
  const rows = report.links.map((link) => rowOf(link, report)).sort((a, b) => byText(a.url, b.url));
  const totalOf = (severity: string): number =>
    rows.filter((row) => row.severity === severity).length;
  const noun = totalOf('known') > 0 ? 'new broken link' : 'broken link';
  const incomplete = incompleteNote(report);
  const found =
    totalOf('broken') > 0 || incomplete ? plural(totalOf('broken'), noun) : `No ${noun}s`;
  // Each link counts once here, as it does on the buttons.
  const totals = SEVERITIES.filter((severity) => totalOf(severity) > 0).map((severity) =>
    severity === 'warning'
      ? plural(totalOf(severity), severity)
      : `${count(totalOf(severity))} ${severity}`,
  );
  return tablePage({
    kind: 'Link check',
    subject: report.targets.join(', '),
    title: incomplete ? `Incomplete: ${found} so far` : found,
    notes: [
      ...(incomplete ? [incomplete] : []),
      `${plural(rows.length, 'link')} in ${timeSpan(report.elapsed)}: ${totals.join(', ')}`,
    ],
    noun: 'link',
    severities: SEVERITIES,
    columns: COLUMNS,
    rows,
  });
}
