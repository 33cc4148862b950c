import { Worker } from 'node:worker_threads';
import { messageOf } from '../errors.js';
import type { CategoryCounts } from '../analysis/categories/categories.js';
import type { Location } from '../analysis/derived.js';

type Job = 'catalogue' | 'analyse';

export interface WorkerData {
  readonly dir: string;
  readonly job: Job;
  readonly location: Location;
}

export type Message = 'link' | 'stop';

export interface Analysis {
  /** Saved pages that search does not know yet. */
  readonly pending: number;
  readonly categories: CategoryCounts['categories'];
}

/** The two threads that keep browse.db and library.db up to date, so that no request waits. */
export class Background {
  analysis: Analysis = { pending: 0, categories: [] };
  /** Why a thread has stopped. */
  problem: string | undefined;
  private readonly threads: readonly Worker[];
  private readonly ended: Promise<unknown>;

  constructor(dir: string, locations: Record<Job, Location>, onError: (error: unknown) => void) {
    this.threads = (['catalogue', 'analyse'] as const).map((job) =>
      new Worker(new URL('background-worker.js', import.meta.url), {
        workerData: { dir, job, location: locations[job] },
      })
        .on('message', (news: Partial<Analysis>) => (this.analysis = { ...this.analysis, ...news }))
        .on('error', (error) => {
          this.problem = `indexing stopped: ${messageOf(error)}`;
          onError(error);
        }),
    );
    this.ended = Promise.all(
      this.threads.map((thread) => new Promise((resolve) => thread.once('exit', resolve))),
    );
  }

  /** Starts the reverse link index, which is kept current from then on. */
  needLinks(): void {
    this.post('link');
  }

  async close(): Promise<void> {
    this.post('stop');
    await this.ended;
  }

  private post(message: Message): void {
    for (const thread of this.threads) thread.postMessage(message);
  }
}
