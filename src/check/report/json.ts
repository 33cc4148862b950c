import { toJson } from '../../text/format/printable.js';
import type { CheckedLink } from '../result.js';
import { isKnown, verdictCounts, type CheckReport } from './report.js';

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
