import { unescape } from 'node:querystring';
import { parseUrl, targetOf } from './url.js';

const LOGOUT =
  /^(?:[a-z]+[_.-])?(?:log|sign)[_-]?(?:out|off)(?:[_-]?(?:all|user|page|view|action|handler|servlet))?(?:\.[a-z]+)?$/i;
const LOGIN =
  /^(?:[a-z]+[_.-])?(?:(?:log|sign)[_-]?[io]n|(?:sso|authori[sz]e|authenticate)(?!\.html?$))(?:\.[a-z]+)?$/i;
/** A page that has moved may be told where its visitor came from, which is no way back. */
const CAME_FROM = /from$|^(?:ref|referr?er|source|utm_\w+)$/i;

/** The segments of a URL's path, and the names and values of its query, with `doLogout` as `do-Logout`. */
const partsOf = (url: string): string[] =>
  targetOf(url)
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .split(/[/?&=;:]|%3a/i);

/** Such as `/logout`, `/users/sign_out` or `?action=logout`. */
export const looksLikeLogout = (url: string): boolean =>
  partsOf(url).some((part) => LOGOUT.test(part));

/** Whether a redirect looks like one to a login page: by its name, or as it names the way back. */
export function sendsToLogin(from: string, to: string): boolean {
  const isLogin = (url: string): boolean => partsOf(url).some((part) => LOGIN.test(part));
  if (isLogin(from) || looksLikeLogout(from)) return false;
  const ways = [from, targetOf(from)].map(unescape);
  const namesWayBack = [...(parseUrl(to)?.searchParams ?? [])].some(
    ([name, value]) => !CAME_FROM.test(name) && value !== '/' && ways.includes(unescape(value)),
  );
  return isLogin(to) || namesWayBack;
}
