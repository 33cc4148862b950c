import type { Outcome } from '../../frontier/lease.js';
import type { FollowUp } from '../../frontier/rules/rules.js';
import { ENTRY_COLUMNS, entryOf, type EntryRow } from '../../frontier/storage/sqlite-rows.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import { SqliteCalendar } from '../../recrawl/calendar/sqlite-calendar.js';
import { Ledger } from '../../scrape/ledger.js';
import { RecordKeeper, type Urls } from '../../scrape/record-keeper.js';
import { shelfOf } from '../../scrape/shelf.js';
import type { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import { putAlso } from '../../store/records.js';
import { linksOut } from '../../store/saved-pages.js';
import type { Episode } from '../commit/calendar.js';
import { ROUND_END, type RoundEnd } from '../commit/rounds.js';

/** The note that holds when the round began that has been pulled only in part. */
const ROUND_BEGAN = 'pulled-round';

/** Takes a cluster's history into a folder. Its records go through the keeper that a recrawl there would have used. */
export class History {
  private readonly calendar: SqliteCalendar;
  private readonly urls: Urls;
  private keeper: FollowUp | undefined;
  private readonly clock = { at: 0, force: false };

  constructor(private readonly db: Database) {
    this.calendar = new SqliteCalendar(db);
    this.urls = {
      db,
      get: this.entryOf,
      note: (name: string) => noteOf(db, name),
      setNote: (name: string, value: string) => setNote(db, name, value),
      linksOf: (id: number) => linksOut(db, id),
    };
  }

  add(id: number, json: string): void {
    const { db, calendar, clock } = this;
    if (id === ROUND_END) {
      Object.assign(clock, JSON.parse(json) as RoundEnd);
      this.keeperOfRound().drained?.(0);
      this.keeper = undefined;
      return setNote(db, ROUND_BEGAN, '');
    }
    const { versions = [], visit, records, also } = JSON.parse(json) as Episode;
    putAlso(db, also);
    for (const version of versions) calendar.addVersion(id, version.at, version);
    if (!visit) {
      if (records)
        new Ledger(shelfOf(this.urls)).put(id, { ...records, isOwn: !!noteOf(db, 'pipeline') });
      return;
    }
    const { at, status, change, error } = visit;
    const startedAt = Number(noteOf(db, ROUND_BEGAN) || visit.startedAt);
    setNote(db, ROUND_BEGAN, String(startedAt));
    const outcome = {
      lease: { startedAt },
      answer: status && { status },
      change,
      error,
      records,
    } as Outcome;
    clock.at = at;
    calendar.addVisit(id, at, outcome);
    // The folder's row may be that of a later visit.
    this.keeperOfRound().settled?.({ ...this.entryOf(id), status: change && status }, outcome);
  }

  private readonly entryOf = (id: number): Entry =>
    entryOf(this.db.get<EntryRow>(`SELECT ${ENTRY_COLUMNS} FROM urls WHERE id = ?`, id)!);

  private keeperOfRound(): FollowUp {
    const { db, calendar, clock } = this;
    if (this.keeper) return this.keeper;
    const rules = {
      isOwnPipeline: !!noteOf(db, 'pipeline'),
      scheduler: { now: () => clock.at },
      get force() {
        return clock.force;
      },
    };
    const ignored = (JSON.parse(noteOf(db, 'ignored') ?? '[]') as [string, string][]).map(
      (parts) => new RegExp(...parts),
    );
    const checkedAt = (id: number): number | undefined => calendar.planOf(id)?.checkedAt;
    return (this.keeper = new RecordKeeper(this.urls, rules, {
      requeue() {},
      checkedAt,
      ignored,
    }).around({}));
  }
}
