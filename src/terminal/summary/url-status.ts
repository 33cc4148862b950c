import { matches } from '../../frontier/rules/policy.js';
import type { Database } from '../../store/database.js';
import { readFolder } from '../../store/folder.js';
import { statusOf } from '../../store/status.js';
import { urlStatusOf, type UrlStatus } from '../../store/trail.js';
import { plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import { storedSeedUrl } from '../../web/http/secret-keeper.js';
import { Scope } from '../../web/url/scope.js';
import { shapeName, withoutTracking } from '../../web/url/shape.js';
import type { CRAWL_FLAGS } from '../flags/crawl-flags.js';
import type { Values } from '../flags/flags.js';
import { storedFlags, withStored } from '../flags/stored-flags.js';
import { adviceFor } from './advice.js';

/** Why a URL was fetched, skipped or never seen, as an object and as text. */
export function explainUrl(dir: string, seed: string): [object, string] {
  const typed = storedSeedUrl(seed);
  const flags = withStored({} as Values<typeof CRAWL_FLAGS>, storedFlags(dir));
  return readFolder(dir, (db) => {
    const known = urlStatusOf(db, typed) ?? urlStatusOf(db, withoutTracking(typed));
    const why = known ? fateOf(known) : whyUnseen(db, typed, flags);
    const { url = typed, trail = [] } = known ?? {};
    const way = trail.map((each) => `  ${oneLine(each)}`);
    const lines = [
      oneLine(url),
      oneLine(why),
      ...(way.length > 0 ? ['Reached by way of', ...way] : []),
    ];
    return [{ ...(known ?? { url, state: 'unseen', trail }), why }, `${lines.join('\n')}\n`];
  });
}

function fateOf({ url, state, depth, status, reason, error, file, location }: UrlStatus): string {
  if (state === 'queued') return `Queued at depth ${depth}; the next crawl comes to it`;
  if (state === 'failed') return `Failed: ${error}; --retry-failed tries it again`;
  if (reason === 'barren')
    return `Skipped (barren), as one of ${shapeName(url)}: ${adviceFor(reason, 'it')}`;
  if (reason) return `Skipped (${reason}): ${adviceFor(reason, 'it')}`;
  const end = location ? `, leads to ${location}` : file ? `, saved as ${file}` : '';
  return `Fetched at depth ${depth}: ${status}${end}`;
}

function whyUnseen(db: Database, url: string, flags: Values<typeof CRAWL_FLAGS>): string {
  const scope = new Scope(flags.scope);
  for (const root of db.values<string>('SELECT url FROM roots'))
    scope.add({ url: root, given: false });
  if (!scope.contains(url)) return `Never seen, and ${adviceFor('scope', 'it')}`;
  if (matches(flags.exclude, url)) return `Never seen, and ${adviceFor('excluded')}`;
  const { queued } = statusOf(db);
  const hope =
    queued > 0
      ? `${plural(queued, 'URL')} still queued may lead to it`
      : 'Give it as a seed, or try --sitemap, or --render if a script makes the link';
  return `Never seen: no page that was read links to it. ${hope}`;
}
