import type { CrawlEvent } from '../frontier/events.js';
import { byteSize } from './figures.js';
import { noPaint, oneLine, paintFor, toJson } from './terminal.js';

/** What a command's pipeline adds to a URL's line. */
export interface Extras {
  readonly fields?: Record<string, string[]> | undefined;
}

export function jsonLine(event: CrawlEvent<Extras>): string {
  const { type, url, depth } = event;
  const redirects = event.redirects.length > 0 ? event.redirects : undefined;
  if (event.type === 'skipped')
    return toJson({ type, url, depth, reason: event.reason, redirects });
  if (event.type === 'failed') return toJson({ type, url, depth, error: event.error, redirects });
  const { status, contentType, bytes, file, location, result } = event;
  return toJson({
    type,
    url,
    depth,
    status,
    contentType,
    bytes,
    file,
    location,
    redirects,
    ...result,
  });
}

/** Status, depth, type and size in columns, then the URL. */
export function textLine(event: CrawlEvent<Extras>, forLiveList = false): string {
  const paint = forLiveList ? paintFor(process.stderr) : noPaint;
  const row = (mark: string, what: string, size: string, note = ''): string =>
    `${mark} ${`d${event.depth}`.padStart(3)}  ${oneLine(what).padEnd(16)} ${size.padStart(9)}  ${oneLine(event.url + note)}`;

  if (event.type === 'skipped') return row('skip', event.reason, '');
  if (event.type === 'failed') {
    return row(paint('red', 'fail'), event.error.kind, '', ` (${event.error.message})`);
  }
  const { status, contentType, bytes, location, result } = event;
  const mark = paint(status < 300 ? 'green' : status < 400 ? 'cyan' : 'red', `${status} `);
  const line = row(mark, contentType || '-', byteSize(bytes), location ? ` → ${location}` : '');
  const fields = Object.entries(forLiveList ? {} : (result?.fields ?? {})).flatMap(
    ([name, values]) => values.map((value) => `\n    ${name}: ${oneLine(value)}`),
  );
  return line + fields.join('');
}
