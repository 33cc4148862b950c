// What URLs of one kind have in common, so that what is learned of a few holds for the rest.
import { pathAndParams, stripParams } from './url.js';

export interface Shape {
  readonly path: string;
  readonly params: readonly (readonly [name: string, value: string])[];
  /** The path with `*` for what varies, such as `/calendar/*` or, with a query, `/tree/*`. */
  readonly place: string;
  /** The names of the parameters, with the values that say what to do, such as `?action=edit&title`. */
  readonly query: string;
}

export const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const VARYING = new RegExp(`(?<=/)(?:[^/]*\\d[^/]*|(?:${MONTH})(?=/|$))`, 'gi');
const SCRIPT = /\.(?:php\d?|as[ph]x?|jspa?|do|action|cgi|pl|cfm)$/i;
/** Parameters whose value picks one of a script's few functions. */
const VERB =
  /^(?:a|act|action|do|op|cmd|task|mode|view|format|output|type|tab|feed|page|module|option|route|r)$/i;
const COUNTER =
  /^(?:p|pg|pn|page|paged|page_?(?:no|num|number)|offset|ofs|start|from|skip|after|before|cursor)$/i;

export function shapeOf(url: string): Shape {
  const [path, params] = pathAndParams(url);
  const names = params.map(([name, value]) =>
    VERB.test(name) && /^[a-z][a-z_./-]{0,30}$/i.test(value)
      ? `${name}=${value}`
      : name.replace(/\d+/g, '*'),
  );
  const isNamed = params.length === 0 || SCRIPT.test(path);
  return {
    path,
    params,
    place: (isNamed ? path : path.replace(/[^/]+$/, '*')).replace(VARYING, '*'),
    query: names.length > 0 ? `?${[...new Set(names)].sort().join('&')}` : '',
  };
}

/** Whether it turns the pages of a list. With a word for a value, `p` and `page` name something instead. */
export const isPager = ({ params }: Shape): boolean =>
  params.length === 0 ||
  params.some(
    ([name, value]) => COUNTER.test(name) && !/^p(?:age)?=.*\D/i.test(`${name}=${value}`),
  );

/** Whether it names a day, a month or a year. */
export const isDated = ({ params }: Shape): boolean =>
  params.some(([, value]) => /^(?:19|20)\d\d(?:[-/]?[01]?\d(?:[-/]?[0-3]?\d)?)?$/.test(value));

/** Whether one URL is a step from the other along a series: they differ only in numbers or dates. */
export function isStepFrom(from: Shape, to: Shape): boolean {
  if (from.place !== to.place || from.query !== to.query) return false;
  if (from.params.length === 0) return from.path !== to.path;
  const before = new Map(from.params);
  const changed = to.params.filter(([name, value]) => before.get(name) !== value);
  return (
    from.path === to.path &&
    changed.length > 0 &&
    changed.every(([name, value]) => COUNTER.test(name) || /^[\d:/T.-]+$/.test(value))
  );
}

const TRACKING =
  /^(?:utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|mkt_tok|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|zenid|oscsid)$/i;

/** A link without the well-known parameters that track a visitor or hold a session. */
export const withoutTracking = (url: string): string =>
  url.includes('=') ? stripParams(url.replace(/;jsessionid=[^/?#]*/i, ''), TRACKING) : url;

/** A shape as people read it. A query is named for the whole site, as it is mostly parked in many places. */
export function shapeName(url: string): string {
  const { place, query } = shapeOf(url);
  return query || place;
}
