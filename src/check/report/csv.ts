import { csvRow, type Cell } from '../../text/format/csv.js';
import type { CheckedLink, Referrer } from '../result.js';
import { isKnown, type CheckReport } from './report.js';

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
