// What `PageThread` and its worker send each other.

import type { FailureKind } from '../errors.js';
import type { linkReader, LinkSource } from '../web/html/page-links.js';
import type { HttpResponse } from '../web/http/http.js';
import type { HandedOver } from '../web/http/node/handover.js';
import type { Link } from '../web/url/link.js';

/** Messages go in batches, small enough that both threads have work while 16 pages are under way. */
export const BATCH = 6;

export type LinkOptions = Parameters<typeof linkReader>[0] & Pick<LinkSource, 'defaultEncoding'>;

export type Job =
  | { readonly fetch: HandedOver; readonly scans: boolean }
  | { readonly scan: Scan['source']; readonly bytes: Uint8Array }
  | {
      readonly path: string;
      readonly tempDir: string;
      readonly isPrivate: boolean;
      readonly bytes: Uint8Array;
    };

export type JobMessage = { readonly id: number } & (
  { readonly job: Job } | { readonly cancel: true }
);

/** Links are sent once, and from then on named by their place in a table that both sides keep. */
export interface Scan {
  readonly source: Pick<LinkSource, 'url' | 'contentType' | 'refresh'>;
  readonly clearsTable: boolean;
  readonly added: readonly Link[];
  readonly places: readonly number[];
  readonly robots: readonly string[];
}

export interface SentResponse extends Omit<HttpResponse, 'body'> {
  readonly body:
    { readonly buffer: ArrayBuffer } | { readonly path: string; readonly size: number };
}

/** An error loses its class on the way to another thread. */
export interface SentError {
  readonly kind: FailureKind | 'fatal' | undefined;
  readonly message: string;
}

export interface Reply {
  readonly id: number;
  readonly fetched?: SentResponse;
  readonly scan?: Scan;
  readonly fault?: SentError;
}
