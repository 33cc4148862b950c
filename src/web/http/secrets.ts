import type { Headers } from './http.js';

// The one place that knows a secret when it sees one. Bodies are never looked at.

/** Each pattern is for a name in lower case, with a hyphen between its words. */
const SECRET =
  /(?:token|secret|passw(?:or)?d|passphrase|credentials?|signature|cookie2?|authorization|jwt|bearer|(?:api|access|secret|auth|private|app|subscription|license|consumer|client)-?key)$|(?:^|-)(?:auth|authentication(?:-info)?|pwd|[cx]srf)$|^pass$/;
/** In a query these also name records and columns, as in `?sid=7` and `?key=title`. */
const AMBIGUOUS = /(?:^|-)(?:key|sig|sid|session|hmac|app-?id)$|sess(?:ion)?-?id$/;
/** A place in a list, or the name of something that is no secret. */
const NO_SECRET =
  /^access-control-|(?:page|next|prev|previous|continuation|pagination|cursor|sync|skip|delta|resumption|idempotency|cache|surrogate|sort|partition|public|websocket)-?(?:token|key)$/;
const SWITCH = /^(?:\d?|true|false|yes|no)$/i;
const LOOKS_RANDOM = /^(?=.*\d|.*[a-z].*[A-Z])[\w+/=.~-]{16,}$/;

/** Headers that only describe the client or the request. */
const HARMLESS =
  /^(?:accept.*|user-agent|referer|origin|host|from|dnt|cache-control|pragma|range|content-.*|x-requested-with|sec-.*)$/;

const wordsOf = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[^a-zA-Z\d]+/g, '-')
    .replace(/-$/, '')
    .toLowerCase();

export function isSecretHeader(name: string): boolean {
  const words = /[^a-z-]/.test(name) ? wordsOf(name) : name;
  return (SECRET.test(words) || AMBIGUOUS.test(words)) && !NO_SECRET.test(words);
}

/** A header that the user gives for a whole crawl may be a login under any name. */
export const mayLogIn = (name: string): boolean => !HARMLESS.test(name);

export function isSecretParam(name: string, value: string): boolean {
  const words = wordsOf(name);
  if (NO_SECRET.test(words) || SWITCH.test(value)) return false;
  return (
    SECRET.test(words) || (AMBIGUOUS.test(words) && value.length <= 512 && LOOKS_RANDOM.test(value))
  );
}

/** The same object, if it has none. */
export const withoutSecretHeaders = (headers: Headers): Headers =>
  Object.entries(headers).some(isSecretField)
    ? Object.fromEntries(Object.entries(headers).filter((field) => !isSecretField(field)))
    : headers;

/** An echo of `Authorization` is known by its value, whatever its name. */
const isSecretField = ([name, value]: [string, string]): boolean =>
  isSecretHeader(name) || /^(?:bearer|basic) [\w+/.~-]{8,}=*$/i.test(value);

/** A shorter text could stand in another by chance. */
export const LEAST_UNIQUE = 8;

/** The parts of a secret header by which its echo is known: each cookie, or all but a scheme such as `Bearer`. */
export const secretsIn = (name: string, value: string): string[] =>
  name === 'cookie' ? value.split(/;\s*/) : [value.replace(/^[a-z]+ +(?=\S+$)/i, '')];
