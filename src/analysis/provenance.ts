import type { Database } from '../store/database.js';
import { noteOf, setNote } from '../store/notes.js';

// Which crawl a derived file was worked out from. That crawl is attached to it as `crawl`.

/** The crawl's id, and its latest outcome when the derived file was last written. */
interface Provenance {
  readonly crawl: string;
  readonly outcome?: Outcome;
}

interface Outcome {
  readonly id: number;
  readonly url: string;
  readonly revision: number;
  readonly bytes: number | null;
  readonly elapsed_ms: number | null;
}

const OUTCOMES = 'SELECT id, url, revision, bytes, elapsed_ms FROM crawl.urls';

const crawlId = (db: Database): string => db.value('SELECT id FROM crawl.identity') ?? '';

export const lastRevision = (db: Database): number =>
  db.value<number>('SELECT max(revision) FROM crawl.urls WHERE revision > 0') ?? 0;

/** Stages the note. It belongs in each commit that takes in more of the crawl. */
export function noteProvenance(db: Database): void {
  const outcome = db.get<Outcome>(`${OUTCOMES} WHERE revision > 0 ORDER BY revision DESC LIMIT 1`);
  setNote(db, 'provenance', JSON.stringify({ crawl: crawlId(db), outcome } satisfies Provenance));
}

/**
 * Whether a derived file was made from the attached crawl. It was not if crawl.db has been replaced
 * by another crawl, or by an earlier state of this one from a backup.
 *
 * @param table Has the `id` and `url` of the crawl's rows. A file without the note is judged by these.
 */
export function belongsToCrawl(db: Database, table: string): boolean {
  const note = noteOf(db, 'provenance');
  if (note === undefined) {
    // Either it is new, or it is from before crawls had ids.
    if (db.value('SELECT 1 FROM main.notes LIMIT 1') === undefined) return true;
    const mismatches = `SELECT 1 FROM ${table} AS ours LEFT JOIN crawl.urls USING (id)
      WHERE ours.url IS NOT urls.url LIMIT 1`;
    return crawlId(db) === '' && db.value(mismatches) === undefined;
  }
  const { crawl, outcome } = JSON.parse(note) as Provenance;
  if (crawl !== crawlId(db)) return false;
  if (!outcome) return true;
  const now = db.get<Outcome>(`${OUTCOMES} WHERE id = ?`, outcome.id);
  // An upgrade takes a seed's secrets out of the queries.
  const url = now?.url.split('?', 1)[0] === outcome.url.split('?', 1)[0] && outcome.url;
  if (!now || !url) return false;
  return (
    now.revision > outcome.revision || JSON.stringify({ ...now, url }) === JSON.stringify(outcome)
  );
}
