import { UsageError } from '../../errors.js';
import { readUserText } from './user-file.js';

const field = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

/** The broken URLs of an earlier `check --format json` report. */
export function readBaseline(path: string): ReadonlySet<string> {
  const refusal = (cause: string): UsageError =>
    new UsageError(`the baseline ${path} ${cause}; make one with check --format json`);

  const source = readUserText(path);
  // As after `--baseline old.json > old.json`, where the shell empties the file first.
  if (source.trim() === '') throw refusal('is empty');
  let report: unknown;
  try {
    report = JSON.parse(source);
  } catch {
    throw refusal('is not valid JSON');
  }
  const links = field(report, 'links');
  if (!Array.isArray(links)) throw refusal('has no list of "links"');

  const broken = new Set<string>();
  for (const [index, link] of links.entries()) {
    const url = field(link, 'url');
    const verdict = field(link, 'verdict');
    if (typeof url !== 'string' || typeof verdict !== 'string') {
      throw refusal(`lacks the "url" or "verdict" of link ${index + 1}`);
    }
    // A report from Windows may name files with backslashes, so both spellings are known.
    if (verdict === 'broken')
      broken.add(url).add(url.replace(/^[^#]*/, (path) => path.replaceAll('\\', '/')));
  }
  return broken;
}
