import type { Paint } from '../../text/format/printable.js';
import type { CheckReport } from '../../check/report/report.js';
import { csvReport, jsonLinesReport, jsonReport, junitReport } from '../../check/report/formats.js';
import { htmlReport } from '../../check/report/html.js';
import { textReport } from '../summary/check-text.js';

export { checkSummary, type CheckReport } from '../../check/report/report.js';

export const CHECK_FORMATS = ['text', 'json', 'jsonl', 'csv', 'junit', 'html'] as const;
export type CheckFormat = (typeof CHECK_FORMATS)[number];

type Writer = (report: CheckReport, paint: Paint) => Iterable<string>;

const WRITERS: Record<CheckFormat, Writer> = {
  text: textReport,
  json: jsonReport,
  jsonl: jsonLinesReport,
  csv: csvReport,
  junit: junitReport,
  html: htmlReport,
};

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
