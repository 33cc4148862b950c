import { siteOf } from '../web/url/scope.js';
import { absoluteUrl } from '../web/url/url.js';
import type { Database } from './database.js';
import { noteOf } from './notes.js';

/**
 * Sites that are crawled together, under one set of flags. A folder gets a second group when it is
 * given seeds on none of its sites, so that the new flags do not spread to the old sites.
 */
export interface SiteGroup {
  readonly sites: readonly string[];
  readonly notes: Readonly<Record<string, string>>;
}

/** The folder's own notes of these names are those of the group that was crawled last. */
const GROUP_NOTES = ['flags', 'assets', 'credentials'];
const OTHER_GROUPS = 'other-sites';

/** The groups of a folder, with the one that was crawled last at the end. */
export function siteGroups(db: Database): SiteGroup[] {
  const others = JSON.parse(noteOf(db, OTHER_GROUPS) ?? '[]') as SiteGroup[];
  const sites = new Set(Array.from(db.values<string>('SELECT url FROM roots'), siteOf));
  for (const site of others.flatMap((group) => group.sites)) sites.delete(site);
  const notes = Object.fromEntries(GROUP_NOTES.map((name) => [name, noteOf(db, name) ?? '']));
  return sites.size > 0 || others.length === 0 ? [...others, { sites: [...sites], notes }] : others;
}

/** What one run works on. */
export interface Share {
  /** The notes to store with its first commit. */
  readonly notes: Readonly<Record<string, string>>;
  /** The sites that it leaves as they are. */
  readonly setAside: ReadonlySet<string>;
}

/** What a run on the `chosen` groups works on. They become one group; if none is chosen, the run makes a new one. */
export function shareOf(all: readonly SiteGroup[], chosen: readonly SiteGroup[]): Share {
  const others = all.filter((group) => !chosen.includes(group) && group.sites.length > 0);
  const setAside = new Set(others.flatMap(({ sites }) => sites));
  if (all.length <= 1 && others.length === 0)
    return { notes: { flags: '', ...all[0]?.notes }, setAside };
  const values = (name: string): string[] => chosen.map(({ notes }) => notes[name] ?? '');
  const notes = {
    flags: values('flags').at(-1) ?? '',
    assets: values('assets').includes('false') ? 'false' : '',
    credentials: values('credentials').find(Boolean) ?? '',
    // The groups share the URLs on other hosts, so those are judged again.
    policy: '',
    [OTHER_GROUPS]: JSON.stringify(others),
  };
  return { notes, setAside };
}

/** The groups that have a site of one of these seeds. */
export function groupsWith(all: readonly SiteGroup[], seeds: Iterable<string>): SiteGroup[] {
  const bySite = new Map(all.flatMap((group) => group.sites.map((site) => [site, group] as const)));
  const found = new Set<SiteGroup | undefined>();
  for (const seed of bySite.size > 0 ? seeds : []) found.add(bySite.get(siteOf(absoluteUrl(seed))));
  return all.filter((group) => found.has(group));
}
