import { hash } from 'node:crypto';
import { UsageError } from '../../errors.js';
import type { Link } from '../url/link.js';
import { originOf, withoutRoute } from '../url/url.js';
import { checkedHeaders, type Headers, type HttpRequest } from './http.js';

/** What is stored of a request besides its URL. Without one, the request is a plain GET. */
export interface QueuedRequest {
  readonly method?: Exclude<HttpRequest['method'], 'GET'>;
  readonly headers?: Headers;
  /** In base64. */
  readonly body?: string;
  /** The page that embeds it. */
  readonly referrer?: string;
  /** The variant of the request whose redirect made this GET, and whose answer it fetches. */
  readonly answers?: string;
}

/** Whether sending it twice does no more than sending it once, as far as a crawler can tell. */
export const isSafe = (method: HttpRequest['method'] = 'GET'): boolean =>
  method === 'GET' || method === 'HEAD';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
/** These belong to a session, which outlasts a request and is renewed for all of them at once. */
const SESSION_HEADERS = new Set(['authorization', 'proxy-authorization', 'cookie']);

/** The request that a link describes. It throws if the link describes none that may be stored. */
export function queuedRequestOf(link: Link): QueuedRequest | undefined {
  const { json, form } = link;
  if ((link.method ?? link.headers ?? link.body ?? form) === undefined && json === undefined)
    return undefined;
  const refuse = (problem: string): never => {
    throw new UsageError(`cannot queue ${link.url}: ${problem}`);
  };
  const given = [link.body, json, form].filter((body) => body !== undefined).length;
  const named = link.method?.toUpperCase() ?? (given > 0 ? 'POST' : 'GET');
  const method =
    METHODS.find((known) => known === named) ??
    refuse(`its method must be one of ${METHODS.join(', ')}`);
  if (given > 1) refuse('give only one of body, json and form');
  if (
    link.body !== undefined &&
    typeof link.body !== 'string' &&
    !(link.body instanceof Uint8Array)
  )
    refuse('its body must be text or bytes. Give other values as json or form');
  if (form !== undefined && !(form instanceof URLSearchParams) && !isRecord(form))
    refuse('its form must be an object of names and values, or URLSearchParams');
  if (given > 0 && method === 'GET') refuse("a GET has no body. Put the values in the URL's query");

  const own = checkedHeaders(link.headers ?? {});
  const secret = Object.keys(own).find((name) => SESSION_HEADERS.has(name));
  if (secret)
    refuse(
      `a queued request may not hold the header "${secret}". Add it with the option "middleware"`,
    );

  const [type, content] =
    json !== undefined
      ? ['application/json', JSON.stringify(json)]
      : form
        ? [FORM_TYPE, formBody(form)]
        : [undefined, link.body];
  const headers = type ? { 'content-type': type, ...own } : own;
  return {
    method: method === 'GET' ? undefined : method,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    body: content === undefined ? undefined : Buffer.from(content).toString('base64'),
  };
}

export const FORM_TYPE = 'application/x-www-form-urlencoded';

const isRecord = (value: unknown): boolean =>
  Object.prototype.toString.call(value) === '[object Object]';

/** A name without a value is left out, as JSON leaves out `undefined`. */
const formBody = (form: NonNullable<Link['form']>): string =>
  String(
    form instanceof URLSearchParams
      ? form
      : new URLSearchParams(
          Object.entries(form).flatMap(([name, values]) =>
            [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
          ),
        ),
  );

/** What tells a request from others to the same URL: its method and body. Undefined for a plain GET. */
export const variantOf = ({ method, body = '', answers }: QueuedRequest = {}):
  string | undefined =>
  method ? `${method} ${hash('sha256', body, 'base64url').slice(0, 22)}` : answers;

/** The headers to send to a URL. Its referrer is cut short as by browsers' default policy. */
export function headersOf(url: string, { headers = {}, referrer }: QueuedRequest = {}): Headers {
  if (!referrer || (referrer.startsWith('https:') && url.startsWith('http:'))) return headers;
  const origin = originOf(referrer);
  return { referer: origin === originOf(url) ? withoutRoute(referrer) : `${origin}/`, ...headers };
}
