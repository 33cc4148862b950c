import { toJson } from '../../text/format/printable.js';
import { isKnown, verdictCounts, type CheckReport } from './report.js';

/** One link a line, so that grep and diff work on it. */
export function* jsonReport(report: CheckReport): Iterable<string> {
  yield `{"summary":${toJson(verdictCounts(report.links))},"links":[`;
  for (const [index, link] of report.links.entries()) {
    const entry = isKnown(link, report) ? { ...link, known: true } : link;
    yield `${index > 0 ? ',' : ''}\n${toJson(entry)}`;
  }
  yield '\n]}\n';
}
