import { LRUCache } from 'lru-cache';
import { defer, finalize, of, share, tap, type Observable } from 'rxjs';
import { isSuccess, type HttpResponse } from '../http/http.js';

/** Short, so that a job that runs for weeks sees a site's new release. */
const MAX_AGE = 10 * 60_000;
const MAX_BYTES = 64 * 2 ** 20;
/** What each entry costs besides its key and content, so that empty ones are bounded too. */
const OVERHEAD = 1024;

const mayKeep = ({ status, headers }: HttpResponse): boolean =>
  isSuccess(status) && !/no-store/i.test(headers['cache-control'] ?? '');

/** Keeps scripts and style sheets, within a size and an age. Those who ask during a load share it. */
export class ScriptCache {
  private readonly responses = new LRUCache<string, HttpResponse>({
    ttl: MAX_AGE,
    maxSize: MAX_BYTES,
    sizeCalculation: ({ body }, key) => body.size + key.length + OVERHEAD,
  });
  private readonly loading = new Map<string, Observable<HttpResponse>>();

  get(key: string, load: () => Observable<HttpResponse>): Observable<HttpResponse> {
    return defer(() => {
      const kept = this.responses.get(key);
      if (kept) return of(kept);
      const shared =
        this.loading.get(key) ??
        load().pipe(
          tap((response) => mayKeep(response) && this.responses.set(key, response)),
          finalize(() => this.loading.delete(key)),
          share(),
        );
      this.loading.set(key, shared);
      return shared;
    });
  }
}
