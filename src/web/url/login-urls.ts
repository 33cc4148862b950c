import { unescape } from 'node:querystring';
import { parseUrl, targetOf } from './url.js';

const LOGOUT = /^(?:[a-z]+[_.-])?(?:log|sign)[_-]?(?:out|off)(?:\.[a-z]+)?$/i;
const LOGIN =
  /^(?:[a-z]+[_.-])?(?:(?:log|sign)[_-]?[io]n|sso|authori[sz]e|authenticate)(?:\.[a-z]+)?$/i;

/** The segments of a URL's path, and the names and values of its query. */
const partsOf = (url: string): string[] => targetOf(url).split(/[/?&=;]/);

/** Such as `/logout`, `/users/sign_out` or `?action=logout`. */
export const looksLikeLogout = (url: string): boolean =>
  partsOf(url).some((part) => LOGOUT.test(part));

/** Whether a redirect looks like one to a login page: by its name, or as it names the way back. */
export function sendsToLogin(from: string, to: string): boolean {
  const isLogin = (url: string): boolean => partsOf(url).some((part) => LOGIN.test(part));
  if (isLogin(from) || looksLikeLogout(from)) return false;
  const ways = [from, targetOf(from)].map(unescape);
  const namesWayBack = [...(parseUrl(to)?.searchParams.values() ?? [])].some(
    (value) => value !== '/' && ways.includes(unescape(value)),
  );
  return isLogin(to) || namesWayBack;
}
