import { DEFAULTS } from '../../defaults.js';
import { firstPlan, withBounds } from '../../recrawl/calendar/plan.js';
import { boundsNote } from '../../recrawl/calendar/planner.js';
import { SqliteCalendar } from '../../recrawl/calendar/sqlite-calendar.js';
import type { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import { isOnlySitemap } from '../../store/roles.js';
import { httpDate, type Headers } from '../../web/http/http.js';
import type { QueuedRequest } from '../../web/http/queued-request.js';
import type { ChangedUrl } from './url-rows.js';

/** Gives each page the due time that a crawl into the folder would have given it. */
export function addPlans(db: Database, outcomes: readonly ChangedUrl[]): void {
  const calendar = new SqliteCalendar(db);
  // A recrawl applies its own bounds to all plans, unless this note says that they have them.
  const bounds = boundsNote(DEFAULTS);
  setNote(db, 'bounds', (noteOf(db, 'bounds') ?? bounds) === bounds ? bounds : 'mixed');
  for (const row of outcomes) {
    const { method } = JSON.parse(row.request ?? '{}') as QueuedRequest;
    if (row.state === 'skipped' || method) continue;
    const at = row.fetched_at ?? 0;
    const headers = JSON.parse(row.headers ?? '{}') as Headers;
    const modifiedAt = httpDate(headers['last-modified']) || undefined;
    calendar.setPlan(
      row.id,
      isOnlySitemap(row)
        ? withBounds({ checkedAt: at, interval: 0, dueAt: at }, DEFAULTS)
        : firstPlan(at, modifiedAt, DEFAULTS),
    );
  }
}
