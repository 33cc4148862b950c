import { setTimeout } from 'node:timers/promises';
import { UsageError } from '../errors.js';
import type { CrawlEvent } from '../frontier/events.js';
import { backoff } from '../frontier/rules/retry.js';
import { lossIn } from '../scrape/losses.js';
import { isBeingWritten } from '../store/folder.js';
import { shellCommand, webhook } from '../watch/channels.js';
import { Courier } from '../watch/courier.js';
import { isWebUrl, parseUrl } from '../web/url/url.js';
import { FAILED } from './command.js';
import { explain } from './hints.js';
import { ChangeTally } from './summary/changes.js';
import { Tally } from './summary/tally.js';
import { verdictOn } from './summary/verdict.js';
import type { Terminal } from './terminal.js';

/** Under `--watch`, changes that are found within this time share a message. */
const GATHERING = 1000;
const MAX_RETRY_WAIT = 5 * 60_000;

function addressOf(typed: string, { io }: Terminal): URL {
  const variable = /^env:(.*)/s.exec(typed)?.[1];
  const text = variable === undefined ? typed : io.env[variable];
  if (!text) throw new UsageError(`--notify: the environment has no variable ${variable}`);
  const url = parseUrl(text.trim());
  // The text is not repeated, since it is a secret.
  if (!url || !isWebUrl(url))
    throw new UsageError('--notify needs an http or https URL, or env:VAR');
  return url;
}

export function deliveryFor(
  dir: string,
  { notify, exec }: Readonly<Record<'notify' | 'exec', string | undefined>>,
  terminal: Terminal,
): Delivery {
  const channels = {
    ...(notify !== undefined && { '--notify': webhook(addressOf(notify, terminal)) }),
    ...(exec !== undefined && { '--exec': shellCommand(exec, terminal.io.stderr) }),
  };
  return new Delivery(dir, new Courier(dir, channels), terminal);
}

/** What `--notify` and `--exec` do during a recrawl, and after it. */
export class Delivery {
  /** The trouble that keeps the recrawl from seeing changes; or else whether it has seen a page. */
  private sight: string | boolean = false;
  private recent = { tally: new Tally(), changes: new ChangeTally() };
  /** How many of those events there were at the last look. */
  private judged = 0;

  constructor(
    private readonly dir: string,
    private readonly courier: Courier,
    private readonly terminal: Terminal,
  ) {}

  see(event: CrawlEvent): void {
    this.recent.tally.count(event);
    this.recent.changes.count(event);
  }

  /** Takes in how a run, or a part of one, has ended. */
  note(trouble: string | undefined): void {
    if (trouble ?? this.sight === false) this.sight = trouble ?? this.recent.tally.hasPages;
  }

  /** Runs a recrawl and delivers what it finds. Resolves to the exit code. */
  async around(recrawl: () => Promise<number>, isWatch: boolean): Promise<number> {
    const { terminal } = this;
    const stopping = new AbortController();
    const running = recrawl().finally(() => stopping.abort());
    const [ending] = await Promise.allSettled([running, isWatch && this.watch(stopping.signal)]);
    if (terminal.isInterrupted) return running;
    // A folder that another run has locked is that run's to deliver from.
    if (ending.status === 'rejected' && isBeingWritten(this.dir)) return running;
    if (ending.status === 'rejected') this.note(explain(ending.reason));
    const failures = await this.send(terminal.signal);
    if (failures.length > 0)
      terminal.tell(`Not done: ${failures.join(', and ')}. What is left goes with the next run`);
    return Math.max(await running, failures.length > 0 ? FAILED : 0);
  }

  /** Delivers as changes come, and tries a failed delivery again. */
  private async watch(signal: AbortSignal): Promise<void> {
    for (let failed = 0, isDue = true; ;) {
      await setTimeout(failed > 0 ? backoff(failed, MAX_RETRY_WAIT) : GATHERING, undefined, {
        signal,
      });
      if (!this.judgeRecent() && !isDue) continue;
      const failures = await this.send(signal).catch((error: unknown) => [explain(error)]);
      isDue = failures.length > 0;
      failed = isDue ? failed + 1 : 0;
      if (!signal.aborted)
        for (const failure of failures) this.terminal.warn(`${failure}. It is tried again`);
    }
  }

  private async send(signal: AbortSignal): Promise<string[]> {
    const failures = await this.courier.deliver(this.sight, signal);
    if (failures.length === 0) this.sight = false;
    return failures;
  }

  /** A watch has no end at which to be judged, so its latest events are. Tells whether there were any. */
  private judgeRecent(): boolean {
    const { tally, changes } = this.recent;
    if (tally.total === this.judged) return false;
    const { dir } = this;
    const { trouble } = verdictOn({
      job: 'recrawl',
      place: dir,
      tally,
      queued: 0,
      interrupted: false,
      isOutOfTime: false,
      deadSeeds: changes.deadSeeds,
      loss: lossIn(dir),
    });
    this.note(trouble);
    // Failures add up until there is a page or a trouble.
    if (trouble ?? tally.hasPages) this.recent = { tally: new Tally(), changes: new ChangeTally() };
    this.judged = this.recent.tally.total;
    return true;
  }
}
