import { defer, finalize, of, share, tap, type Observable } from 'rxjs';

/** What each entry costs besides its key and content, so that empty ones are bounded too. */
const OVERHEAD = 1024;

interface Entry<T> {
  readonly value: T;
  readonly size: number;
  readonly expiresAt: number;
}

/** Keeps what was loaded, within a size and an age. Those who ask during a load share it. */
export class Cache<T> {
  private readonly entries = new Map<string, Entry<T>>();
  private readonly loading = new Map<string, Observable<T>>();
  private size = 0;

  constructor(
    private readonly maxSize: number,
    private readonly maxAge: number,
    /** Infinity for a value that is not to be kept. */
    private readonly sizeOf: (value: T) => number,
  ) {}

  get(key: string, load: () => Observable<T>): Observable<T> {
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

  set(key: string, value: T): void {
    this.drop(key);
    const size = this.sizeOf(value) + key.length + OVERHEAD;
    if (size > this.maxSize) return;
    this.entries.set(key, { value, size, expiresAt: performance.now() + this.maxAge });
    this.size += size;
    for (const oldest of this.entries.keys()) {
      if (this.size <= this.maxSize) break;
      this.drop(oldest);
    }
  }

  private drop(key: string): void {
    this.size -= this.entries.get(key)?.size ?? 0;
    this.entries.delete(key);
  }
}
