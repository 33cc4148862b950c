import type { Database } from '../store/database.js';
import { IS_ONLY_SITEMAP } from '../store/roles.js';
import { count, plural, timeSpan } from '../text/format/figures.js';

export interface Schedule {
  /** How many pages are due by each time, counted from now. */
  readonly due: Readonly<Record<'now' | 'hour' | 'day' | 'week' | 'later', number>>;
  /** ISO 8601: when the next page is due, or was. */
  readonly nextDueAt: string | null;
}

const HOUR = 3_600_000;

export function scheduleOf(db: Database, now: number): Schedule {
  const { next, ...due } = db.get<Schedule['due'] & { next: number | null }>(
    `SELECT min(due_at) AS next, count(*) FILTER (WHERE due_at <= ?1) AS now,
       count(*) FILTER (WHERE due_at > ?1 AND due_at <= ?2) AS hour,
       count(*) FILTER (WHERE due_at > ?2 AND due_at <= ?3) AS day,
       count(*) FILTER (WHERE due_at > ?3 AND due_at <= ?4) AS week,
       count(*) FILTER (WHERE due_at > ?4) AS later
     FROM plans JOIN urls USING (id) WHERE state != 'skipped' AND NOT ${IS_ONLY_SITEMAP}`,
    ...[0, HOUR, 24 * HOUR, 7 * 24 * HOUR].map((span) => now + span),
  ) as Schedule['due'] & { next: number | null };
  return { due, nextDueAt: next === null ? null : new Date(next).toISOString() };
}

export type NextDue = Pick<Schedule, 'nextDueAt'> & { readonly due: { readonly now: number } };

export function nextDueText({ due, nextDueAt }: NextDue, now: number): string {
  if (nextDueAt === null) return 'No page has been fetched yet';
  if (due.now > 0) return `${plural(due.now, 'page')} due now`;
  return `The next page is due in ${timeSpan(Date.parse(nextDueAt) - now)}, at ${nextDueAt}`;
}

/** The line that `status` adds for a crawl with due times. */
export function dueText({ due, nextDueAt }: Schedule): string {
  if (!nextDueAt) return '';
  const spans = {
    now: 'now',
    hour: 'within an hour',
    day: 'within a day',
    week: 'within a week',
    later: 'later',
  };
  const counts = Object.entries(spans).flatMap(([name, words]) => {
    const pages = due[name as keyof typeof spans];
    return pages > 0 ? `${count(pages)} ${words}` : [];
  });
  return `Due for "rxcrawl recrawl": ${counts.join(', ')}${due.now > 0 ? '' : `; the next at ${nextDueAt}`}\n`;
}
