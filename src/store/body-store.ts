import type { Observable } from 'rxjs';
import type { Body } from '../web/http/body.js';
import type { PageThread } from './page-thread.js';

export interface StoredBody {
  readonly url: string;
  /** Such as `text/html`. */
  readonly contentType: string;
  readonly body: Body;
  /** Tells the answer to a POST from others at the same URL. Absent for a GET. */
  readonly variant?: string;
}

/** The port behind `savePage`. */
export interface BodyStore {
  /** Keeps a body, whole or not at all, and emits the name that it is kept under. */
  save(page: StoredBody): Observable<string>;
  /** @internal The same, on the second thread where that pays. */
  saveOn?(thread: PageThread | undefined, page: StoredBody): Observable<string>;
  /** @internal The body that is kept under a name; undefined if it is no longer there. */
  find?(name: string): Body | undefined;
  /** @internal Makes what it holds, and all that follows, readable by its owner only. */
  keepPrivate?(): void;
}
