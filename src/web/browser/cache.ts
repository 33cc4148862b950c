import { defer, finalize, of, share, tap, type Observable } from 'rxjs';
import { isSuccess, type HttpResponse } from '../http/http.js';

/** Short, so that a job that runs for weeks sees a site's new release. */
const MAX_AGE = 10 * 60_000;
const MAX_BYTES = 64 * 2 ** 20;
/** What each entry costs besides its key and content, so that empty ones are bounded too. */
const OVERHEAD = 1024;

interface Entry {
  readonly value: HttpResponse;
  readonly size: number;
  readonly expiresAt: number;
}

/** Keeps scripts and style sheets, within a size and an age. Those who ask during a load share it. */
export class ScriptCache {
  private readonly entries = new Map<string, Entry>();
  private readonly loading = new Map<string, Observable<HttpResponse>>();
  private size = 0;

  get(key: string, load: () => Observable<HttpResponse>): Observable<HttpResponse> {
    return defer(() => {
      const entry = this.entries.get(key);
      if (entry && entry.expiresAt > performance.now()) {
        // A Map keeps the order of insertion, so its first entry is the one unused for longest.
        this.entries.delete(key);
        this.entries.set(key, entry);
        return of(entry.value);
      }
      const shared =
        this.loading.get(key) ??
        load().pipe(
          tap((value) => this.set(key, value)),
          finalize(() => this.loading.delete(key)),
          share(),
        );
      this.loading.set(key, shared);
      return shared;
    });
  }

  private set(key: string, value: HttpResponse): void {
    this.drop(key);
    const size = value.body.size + key.length + OVERHEAD;
    const isNoStore = /no-store/i.test(value.headers['cache-control'] ?? '');
    if (!isSuccess(value.status) || isNoStore || size > MAX_BYTES) return;
    this.entries.set(key, { value, size, expiresAt: performance.now() + MAX_AGE });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= MAX_BYTES) break;
      this.drop(oldest);
    }
  }

  private drop(key: string): void {
    this.size -= this.entries.get(key)?.size ?? 0;
    this.entries.delete(key);
  }
}
