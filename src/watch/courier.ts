import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FatalError, messageOf } from '../errors.js';
import type { Database } from '../store/database.js';
import { readFolder } from '../store/folder.js';
import { isPrivate } from '../store/owner-only.js';
import { writeWhole } from '../store/write-whole.js';
import type { Channel } from './channels.js';
import { alarmJson, firstMessage } from './message.js';
import { noticesOf, subjectOf, type Subject } from './notices.js';

// It has a file of its own, since a running recrawl has locked crawl.db.
const FILE = 'delivery.json';
const VERSION = 1;

/** How far one channel has come: the number of the last change of each subject that it has taken. */
interface Progress extends Record<Subject, number> {
  /** The trouble that it was last told of, until that has passed. */
  alarm?: { readonly cause: string; readonly failing: number; hasEased?: boolean } | undefined;
}

interface State {
  readonly version: number;
  readonly crawl: string;
  readonly channels: Record<string, Progress>;
}

const latestIn = (db: Database): Progress => ({
  pages: db.value<number>('SELECT max(rowid) FROM visits') ?? 0,
  records: db.value<number>('SELECT max(rowid) FROM record_changes') ?? 0,
});

/** How many URLs told nothing at their last visit. */
const failingIn = (db: Database): number =>
  db.value<number>(`SELECT count(*) FROM visits WHERE change IS NULL
    AND rowid IN (SELECT max(rowid) FROM visits GROUP BY url_id)`)!;

/**
 * Delivers a folder's changes, each at least once. They are committed by the crawl, and a channel's place
 * among them moves only when it has taken a message. A channel that is new starts with the next change.
 */
export class Courier {
  private readonly state: State;
  private readonly isPrivate: boolean;

  /** @param channels Progress is kept by a channel's name, so a mistyped address can be corrected without losing a change. */
  constructor(
    private readonly dir: string,
    private readonly channels: Readonly<Record<string, Channel>>,
  ) {
    [this.state, this.isPrivate] = readFolder(dir, (db) => {
      const crawl = db.value<string>('SELECT id FROM identity') ?? '';
      const stored = this.read();
      const state = stored?.crawl === crawl ? stored : { version: VERSION, crawl, channels: {} };
      const latest = latestIn(db);
      for (const name of Object.keys(channels)) {
        const progress = (state.channels[name] ??= { ...latest });
        // The folder may have been put back from a backup.
        for (const subject of ['pages', 'records'] as const)
          progress[subject] = Math.min(progress[subject], latest[subject]);
      }
      return [state, isPrivate(db, 'main')] as const;
    });
    this.write();
  }

  /**
   * Sends what has not been taken yet. Resolves to a sentence for each channel that has failed.
   *
   * @param sight The trouble that keeps the watch from seeing changes; or whether it has seen any page since.
   */
  async deliver(sight: string | boolean, signal: AbortSignal): Promise<string[]> {
    const failures: string[] = [];
    for (const [name, send] of Object.entries(this.channels)) {
      const progress = this.state.channels[name]!;
      try {
        await this.sendChanges(progress, (json) => send(json, signal));
        await this.tellOfSight(progress, sight, (json) => send(json, signal));
      } catch (error) {
        if (error instanceof FatalError) throw error;
        failures.push(`${name} failed: ${messageOf(error)}`);
      }
    }
    return failures;
  }

  private async sendChanges(
    progress: Progress,
    send: (json: string) => Promise<void>,
  ): Promise<void> {
    for (;;) {
      const { subject, latest, message } = readFolder(this.dir, (db) => {
        const [own, all] = [subjectOf(db), latestIn(db)];
        return {
          subject: own,
          latest: all,
          message: firstMessage(noticesOf(db, own, { after: progress[own] })),
        };
      });
      if (message) await send(message.json);
      Object.assign(progress, message ? { [subject]: message.last } : latest);
      this.write();
      if (!message) return;
    }
  }

  /** One trouble is told once, however many runs meet it, and also if some runs between them see other pages. */
  private async tellOfSight(
    progress: Progress,
    sight: string | boolean,
    send: (json: string) => Promise<void>,
  ): Promise<void> {
    const { alarm } = progress;
    if (sight === false || (sight === true && !alarm)) return;
    const failing = readFolder(this.dir, failingIn);
    if (sight === true) {
      const hasPassed = failing === 0 || failing < alarm!.failing;
      progress.alarm = hasPassed ? undefined : { ...alarm!, hasEased: true };
    } else {
      const cause = sight.replace(/\d+/g, '');
      if (alarm && (!alarm.hasEased || alarm.cause === cause)) return;
      await send(alarmJson(sight));
      progress.alarm = { cause, failing };
    }
    this.write();
  }

  private read(): State | undefined {
    const path = join(this.dir, FILE);
    try {
      const state = existsSync(path)
        ? (JSON.parse(readFileSync(path, 'utf8')) as State)
        : undefined;
      if (state && state.version > VERSION) throw new Error('a newer rxcrawl wrote it');
      return state;
    } catch (error) {
      throw new FatalError(
        `cannot read ${path}: ${messageOf(error)}. Without that file, delivery starts with the next change`,
      );
    }
  }

  private write(): void {
    const fill = (temp: string): void =>
      writeFileSync(temp, `${JSON.stringify(this.state)}\n`, { flush: true });
    writeWhole(join(this.dir, FILE), this.dir, fill, this.isPrivate);
  }
}
