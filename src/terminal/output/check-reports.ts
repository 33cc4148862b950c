import type { Paint } from '../../text/format/printable.js';
import type { CheckReport } from '../../check/report/report.js';

export { checkSummary, type CheckReport } from '../../check/report/report.js';

export const CHECK_FORMATS = ['text', 'json', 'jsonl', 'csv', 'junit', 'html'] as const;
export type CheckFormat = (typeof CHECK_FORMATS)[number];

type Writer = (report: CheckReport, paint: Paint) => Iterable<string>;

const WRITERS: Record<CheckFormat, () => Promise<Writer>> = {
  text: async () => (await import('../summary/check-text.js')).textReport,
  json: async () => (await import('../../check/report/json.js')).jsonReport,
  jsonl: async () => (await import('../../check/report/json.js')).jsonLinesReport,
  csv: async () => (await import('../../check/report/csv.js')).csvReport,
  junit: async () => (await import('../../check/report/junit.js')).junitReport,
  html: async () => (await import('../../check/report/html.js')).htmlReport,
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
export async function checkReport(
  format: CheckFormat,
  report: CheckReport,
  paint: Paint,
): Promise<Iterable<string>> {
  const write = await WRITERS[format]();
  return joined(write(report, paint));
}
