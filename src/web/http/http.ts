import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Observable } from 'rxjs';
import { UsageError } from '../../errors.js';
import type { Body } from './body.js';

/** Names in lower case. The values of a repeated header are joined with a comma. */
export type Headers = Readonly<Record<string, string>>;

export interface HttpRequest {
  /** Absolute, with neither fragment nor credentials. */
  readonly url: string;
  readonly method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly headers: Headers;
  readonly body?: Buffer;
  /** What was queued with the URL that this request is made for. */
  readonly data?: unknown;
  /** 0 at first, 1 for the first retry. */
  readonly attempt?: number;
  /** Bytes of body, on the wire and decoded, past which the request fails as `too-large`. */
  readonly maxSize: number;
  /** Stop after this many decoded bytes and answer with them; 0 downloads no body. */
  readonly firstBytes?: number;
  /** The host has a delay, so only the crawl may send the request again, when that has passed. */
  readonly paced?: boolean;
  /** Asked when the headers are in. If it says no to their media type, no body is downloaded. */
  readonly readsBody?: (mediaType: string, status?: number) => boolean;
  /** Called when the request has left for the server, so that delays count from then. */
  readonly onSent?: () => void;
  /** @internal Called in the last moment in which unsubscribing keeps the request from leaving. */
  readonly onLeaving?: () => void;
  /** @internal Called when the host's name is being looked up. What it returns is called afterwards. */
  readonly onLookup?: () => () => void;
  /** @internal Called with the size on the wire of each piece of a body of declared length. */
  readonly onBytes?: (count: number) => void;
  /** @internal Called with each stretch of time that a healthy download is given past its timeout. */
  readonly onOvertime?: (milliseconds: number) => void;
  /** @internal Made for another site's page, so it gets neither the user's secrets nor cookies. */
  readonly anonymous?: boolean;
}

export interface HttpResponse {
  readonly status: number;
  readonly statusText: string;
  /** Without Set-Cookie, whose values are secrets. */
  readonly headers: Headers;
  /** The Set-Cookie values, for the cookie jar alone. */
  readonly cookies?: readonly string[];
  /** Whole, with any Content-Encoding undone. */
  readonly body: Body;
  /** @internal With a 304, the saved copy that it stands for. */
  readonly copy?: HttpResponse & { readonly file: string };
}

/**
 * The HTTP port: one request, one response, no redirect followed. The Observable is cold, aborts
 * on unsubscribe and fails with a `PageError`. It has no deadline: the crawl's scheduler sets one.
 */
export type Http = (request: HttpRequest) => Observable<HttpResponse>;

/** Looks up an origin's name ahead of a request. Completes when the request would not wait for it. */
export type LookUp = (origin: string) => Observable<unknown> | undefined;

/** One link in the chain that a request passes through. It knows nothing of the others. */
export type HttpStep = (next: Http) => Http;

/** Our own notes on a response. They are stored with its headers, but no server sent them. */
export const NOTE = {
  /** Where a forwarding page leads, with any fragment. */
  forwardsTo: 'rxcrawl-forwards-to',
  /** The body is the DOM that the page's scripts made. */
  rendered: 'rxcrawl-rendered',
} as const;

/** These turn a robot away, and say nothing of what a visitor gets. 999 is no HTTP status, but some sites send it. */
export const REFUSALS = new Set([401, 403, 407, 429, 451, 999]);

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/** Whether the body is what the URL names. 204 and 205 say that there is none. */
export const isPageStatus = (status = 0): boolean =>
  isSuccess(status) && status !== 204 && status !== 205;

/** Whether the server has failed or refused to say what is at a URL. 404 and 410 do say it. */
export const isErrorStatus = (status: number): boolean =>
  status >= 400 && status !== 404 && status !== 410;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export const isRedirect = (status: number): boolean => REDIRECTS.has(status);

/** Where a response redirects to, as its header has it; undefined if it is no redirect. */
export const locationOf = ({
  status,
  headers,
}: Pick<HttpResponse, 'status' | 'headers'>): string | undefined =>
  isRedirect(status) ? headers.location : undefined;

/** An HTTP date is in UTC even when it names no zone, as in the asctime form. NaN if it is none. */
export const httpDate = (text = ''): number =>
  Date.parse(/\d:\d\d( \d{4})?$/.test(text.trim()) ? `${text} GMT` : text);

export const withoutHeaders = (headers: Headers, names: RegExp): Headers =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.test(name)));

export const mapHeaders = (
  headers: Headers,
  change: (value: string, name: string) => string,
): Headers =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, change(value, name)]));

/** The same headers with their names in lower case. It throws if HTTP does not allow one. */
export function checkedHeaders(headers: Headers): Headers {
  const fields = Object.entries(headers).map(([name, value]) => {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new UsageError(`the header "${name}" holds a character that HTTP does not allow`);
    }
    // Without type checks, a program may give a number, as Node allows.
    return [name.toLowerCase(), String(value)] as const;
  });
  return Object.fromEntries(fields);
}

/** One proxy's URL, a list of them, or a function that picks one or none for a request. */
export type Proxies = string | readonly string[] | ((request: HttpRequest) => string | undefined);

/** A client whose requests pass through the steps that are given, first to last. */
export const chain = (steps: readonly (HttpStep | undefined)[], transport: Http): Http =>
  steps.reduceRight<Http>((next, step) => step?.(next) ?? next, transport);

/** A step that leaves all other requests alone. */
export const onlyIf =
  <Request extends HttpRequest>(applies: (request: Request) => boolean, step: HttpStep): HttpStep =>
  (next) => {
    const stepped = step(next);
    return (request) => (applies(request as Request) ? stepped : next)(request);
  };
