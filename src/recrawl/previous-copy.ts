import type { Lease, OpenFrontier, Previous } from '../frontier/frontier.js';
import type { Body } from '../web/http/body.js';
import type { Headers } from '../web/http/http.js';

/** The page that a recrawl has of a URL, with its body if that was saved and is still there. */
export interface Held extends Previous {
  readonly body: Body | undefined;
  readonly isLost: boolean;
}

export function heldCopy(frontier: OpenFrontier, lease: Lease): Held | undefined {
  const previous = frontier.previousOf?.(lease);
  if (!previous) return undefined;
  const { store } = frontier;
  const isInStore = previous.file?.startsWith('pages/') === true && store?.find !== undefined;
  const body = isInStore ? store.find?.(previous.file as string) : undefined;
  return { ...previous, body, isLost: isInStore && !body };
}

/** The headers that ask for a page only if it has changed. One whose file is lost is wanted whole. */
export function conditionsFor(held: Held | undefined): Headers {
  const { etag, 'last-modified': modified } = held && !held.isLost ? held.headers : ({} as Headers);
  return {
    ...(etag && { 'if-none-match': etag }),
    ...(modified && { 'if-modified-since': modified }),
  };
}
