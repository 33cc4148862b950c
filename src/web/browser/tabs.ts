import type { Browser, Page } from 'playwright-core';
import {
  asapScheduler,
  catchError,
  mergeAll,
  mergeMap,
  Observable,
  Subject,
  subscribeOn,
  take,
  throwError,
  timeout,
} from 'rxjs';
import { FatalError, messageOf, PageError, UsageError } from '../../errors.js';
import type { HttpResponse } from '../http/http.js';
import { isSelector } from './in-page.js';
import { launch } from './launch.js';
import { TABS, type RenderOptions } from './options.js';
import { renderIn, type RenderJob } from './tab.js';

/** A browser that takes longer to open a tab has hung. */
const OPEN_WITHIN = 60_000;

const ignore = (): void => {};

/** One browser, started again if it dies, and the queue for its tabs. */
export class Tabs {
  private readonly queue = new Subject<Observable<unknown>>();
  private browser: Promise<Browser> | undefined;

  /** @param sandbox Whether Chromium must have its sandbox. By default it must, except under root. */
  constructor(
    private readonly options: RenderOptions,
    private readonly sandbox?: boolean,
  ) {
    this.queue.pipe(mergeAll(options.tabs ?? TABS)).subscribe();
  }

  /** Fails if no page could be rendered with these options. */
  async start(): Promise<void> {
    const browser = await this.running();
    const { waitFor } = this.options;
    if (waitFor === undefined) return;
    const tab = await browser.newPage();
    if (!(await tab.evaluate<boolean>(isSelector(waitFor))))
      throw new UsageError(`cannot wait for "${waitFor}": it is not a CSS selector`);
    await tab.close();
  }

  /** The page's time counts from when it has a tab. */
  render(job: RenderJob): Observable<HttpResponse> {
    const rendered = this.blankTab(job).pipe(
      mergeMap((tab) => renderIn(tab, job)),
      take(1),
    );
    return this.whenFree(rendered).pipe(
      catchError((error: unknown) => {
        if (error instanceof PageError || error instanceof FatalError) throw error;
        const why = messageOf(error).split('\n', 1).join('');
        throw new PageError('reset', `the browser failed: ${why}`);
      }),
    );
  }

  close(): void {
    this.browser?.then((browser) => browser.close()).catch(ignore);
    this.browser = undefined;
  }

  /** Runs `work` when a tab is free. It keeps that tab until it ends, or its subscriber leaves. */
  private whenFree<Value>(work: Observable<Value>): Observable<Value> {
    return new Observable((subscriber) => {
      const turn = new Observable((slot) => {
        subscriber.add(() => slot.complete());
        if (!subscriber.closed) work.subscribe(subscriber);
      });
      // Later, so that when many leave together, none of them is started on the way out.
      this.queue.next(turn.pipe(subscribeOn(asapScheduler)));
    });
  }

  private running(): Promise<Browser> {
    const starting = (this.browser ??= launch(this.options.chromium, this.sandbox).then((browser) =>
      browser.on('disconnected', () => {
        if (this.browser === starting) this.browser = undefined;
      }),
    ));
    return starting;
  }

  /** In a context of its own, so that no page depends on what came before it. */
  private blankTab({ userAgent }: RenderJob): Observable<Page> {
    return new Observable<Page>((subscriber) => {
      const open = async (): Promise<void> => {
        const browser = await this.running();
        const context = await browser.newContext({
          userAgent,
          serviceWorkers: 'block',
          acceptDownloads: false,
        });
        subscriber.add(() => void context.close().catch(ignore));
        subscriber.next(await context.newPage());
      };
      open().catch((error: unknown) => subscriber.error(error));
    }).pipe(
      timeout({
        first: OPEN_WITHIN,
        with: () => {
          this.close();
          return throwError(() => new Error('it opened no tab'));
        },
      }),
    );
  }
}
