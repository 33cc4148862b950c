import { defer, of } from 'rxjs';
import type { BodyStore } from '../store/body-store.js';
import { fileNameOf } from '../store/file-name.js';

export interface FakeStore extends BodyStore {
  /** What was saved, by file name. */
  readonly files: ReadonlyMap<string, Buffer>;
}

/** A body store in memory. As a crawl's `store`, it keeps any `savePage` off the disk. */
export function fakeStore(): FakeStore {
  const files = new Map<string, Buffer>();
  return {
    files,
    save: ({ url, contentType, body, variant }) =>
      defer(() => {
        const name = fileNameOf(url, contentType, variant);
        files.set(name, body.bytes());
        return of(name);
      }),
  };
}
