// Links that act on a site when they are requested, as far as their URLs tell.
import { unescape } from 'node:querystring';
import { names } from '../../text/html/names.js';
import { targetOf } from './url.js';

/** Verbs that are seldom the name of a page, so that they give an action away wherever they stand alone. */
const SURE_VERBS =
  names(`delete del remove destroy erase wipe trash untrash purge unsubscribe optout
  approve unapprove disapprove reject activate deactivate enable disable toggle revoke cancel reset revert
  rollback publish unpublish unban unblock unlock unfollow unlike unwatch unstar unspam unarchive upvote downvote
  uninstall resend dismiss flush restart reboot shutdown suspend regenerate impersonate
  supprimer effacer desactiver désactiver desinscrire désinscrire löschen loeschen entfernen abmelden abbestellen
  deaktivieren eliminar borrar desactivar excluir apagar remover elimina rimuovi cancella verwijder verwijderen
  usun usuń smazat radera slett poista sil hapus udalit удалить 删除 刪除 削除 삭제`);

/** Verbs that also name pages, as in `/docs/install`. They count where they are clearly a command. */
const OTHER_VERBS =
  names(`edit update save add create set move rename merge clone copy duplicate archive
  restore clear empty close reopen lock ban block kick mute pin unpin hide flag spam mark patrol protect
  unprotect follow like star favorite favourite vote watch subscribe join leave accept decline deny confirm
  send submit pay refund buy install upgrade run execute start stop retry sync assign complete undo undelete`);

/** The parameters by which one script is told what to do. */
const COMMAND =
  /^_?(?:a[ck](?:t|tion|tie|cion|ao|cja)\d?|azione|\w+action|do|op|operation|cmd|command|task|method|mode|func|function)$/;
/** Parameters that choose what is shown, so that `?status=trash` is a list and `?q=delete` a search. */
const CHOICE =
  /^(?:[qs]|.*(?:query|search|terms?|keywords?|tags?|title|name|filter|status|state|type|category|topic|sort|order|orderby|tab|view|section|word|highlight))$/;
/** Parameters that hold the path of a page of their own script. */
const ROUTE = /^(?:[qr]|_?route|path|page)$/;
/** A word after one of these is a name, such as that of a wiki's article or of a file. */
const NAMING = names(
  'wiki doc docs help manual reference tag tags category topics search blob tree',
);

const SCRIPT_ENDING = /\.(?:php\d?|as[ph]x?|jspa?|jsf|do|action|cgi|pl|cfm|json)$/i;
const FILE_ENDING = /\.[a-z][a-z\d]{1,4}$/i;
const ID = /^(?:\d+|(?=.*\d)[\da-f-]{16,})$/i;

/** `deleteUser`, `delete-user` and `DELETE_USER` are the same two words. */
const wordsOf = (text: string): string[] =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];

interface Parts {
  readonly path: string;
  readonly params: readonly (readonly [name: string, value: string])[];
}

function partsOf(url: string): Parts {
  const [path = '', query = ''] = targetOf(url).split(/\?(.*)/s);
  return { path: unescape(path), params: [...new URLSearchParams(query.replaceAll(';', '&'))] };
}

export const isSureVerb = (word: string): boolean => SURE_VERBS.has(word.toLowerCase());

const isVerb = (word: string): boolean => SURE_VERBS.has(word) || OTHER_VERBS.has(word);

/** Such as `trashcomment`, which is written as one word. */
const startsWithVerb = (word: string): boolean =>
  /^(?:un)?(?:delete|remove|trash|approve|spam|edit|mark(?!et|down|up))(?!e?d$|s$|or)./.test(word);

/** Whether a URL tells the site to do something, such as `/items/12/delete` or `?action=edit`. */
export function namesAction(url: string): boolean {
  const { path, params } = partsOf(url);
  return (
    pathActs(path, params.length > 0) || params.some(([name, value]) => paramActs(name, value))
  );
}

function pathActs(path: string, hasQuery: boolean): boolean {
  const segments = path.split('/').filter(Boolean);
  const last = segments.at(-1)?.replace(SCRIPT_ENDING, '') ?? '';
  // A file is only read, though a form's target may end in `.html` too.
  const isFile = FILE_ENDING.test(last) && !(hasQuery && /\.html?$/i.test(last));
  if (isFile && !segments.some((segment) => ID.test(segment))) return false;
  const steps = [...segments.slice(0, -1), isFile ? '' : last.replace(FILE_ENDING, '')];
  return steps.some((step, at) => {
    const words = wordsOf(step);
    const [before = '', after] = [steps[at - 1], steps[at + 1]];
    const followsId = ID.test(before) && !/^(?:19|20)\d\d$|^0\d$/.test(before);
    const hasObject = followsId || (after === undefined ? hasQuery : ID.test(after));
    if (!hasObject && steps.slice(0, at).some((each) => NAMING.has(each.toLowerCase())))
      return false;
    if (words.length === 1) {
      const isFinal = after === undefined;
      return SURE_VERBS.has(words[0]!) ? hasObject || isFinal : followsId && isVerb(words[0]!);
    }
    // Longer names are titles, such as `remove-a-user`.
    const commands = words.length === 2 && words.some((word) => SURE_VERBS.has(word));
    const isSweeping = isVerb(words[0] ?? '') && /^(?:all|account|cache)$/.test(words[1] ?? '');
    return (commands && hasObject) || (isSweeping && words.length <= 3 && after === undefined);
  });
}

function paramActs(name: string, value: string): boolean {
  const [key, words] = [name.toLowerCase(), wordsOf(value)];
  if (COMMAND.test(key) && words.some((word) => isVerb(word) || startsWithVerb(word))) return true;
  if (ROUTE.test(key) && /\w\/\w/.test(value) && pathActs(value, true)) return true;
  if (CHOICE.test(key)) return false;
  const named = wordsOf(name);
  return (
    SURE_VERBS.has(value.toLowerCase()) ||
    (named.length <= 2 &&
      SURE_VERBS.has(named[0] ?? '') &&
      !/^(?:date|time|at|url)$/.test(named[1] ?? ''))
  );
}

const CART =
  /(?:add|remove)(?:to|from)?(?:cart|basket|bag|wishlist|compare)|(?:cart|basket|wishlist)(?:index)?(?:add|remove|delete|clear|empty)/
    .source;
const CART_PARAM = new RegExp(`(?:${CART})(?:id|item|product)?$`);
const CART_PATH = new RegExp(`(?:${CART})$`);
const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

/** A shop gives every visitor a cart, so such a link acts without any login. */
export function fillsCart(url: string): boolean {
  if (!/cart|basket|bag|wishlist|compare/i.test(url)) return false;
  const { path, params } = partsOf(url);
  const named = params.flatMap(([name, value]) =>
    COMMAND.test(name.toLowerCase()) || name === 'route' ? value : name,
  );
  if (named.some((name) => CART_PARAM.test(lettersOf(name)))) return true;
  // A path needs a product too, as `/docs/add-to-cart` is a page about such links.
  const segments = path.replace(SCRIPT_ENDING, '').split('/').filter(Boolean);
  const product = segments.findLastIndex((segment) => ID.test(segment));
  const hasProduct = params.some(([name, value]) => /id$/i.test(name) || ID.test(value));
  const steps = hasProduct ? segments : segments.slice(0, Math.max(product, 0));
  return steps.some(
    (step, at) =>
      wordsOf(step).length <= 3 && CART_PATH.test(lettersOf(steps.slice(0, at + 1).join(''))),
  );
}

/** Whether a field of this name holds a token against forged requests, and never anything else. */
export const isForgeryGuard = (name: string): boolean =>
  /[cx]srf|nonce|sesskey|sectok|form_?(?:key|hash)|(?:authenticity|verification|forgery)_?token/i.test(
    name,
  ) && !/^(?:an|re|pro|d?[eé])nonc/i.test(name);

const TOKEN = /token|jeton|gettone|токен|令牌|トークン|토큰/i;
/** Tokens that turn a page or grant access, and guard no action. */
const READING_TOKEN =
  /page|next|prev|continu|cursor|sync|access|api|private|feed|rss|share|download/i;
const SIGNATURE = /^(?:.*[-_])?(?:sig|signature|hmac|exp|expires?|expiry)$/i;

/** Whether a URL holds a nonce or a CSRF token. A site asks for one only where a request changes something. */
export function carriesToken(url: string): boolean {
  const { path, params } = partsOf(url);
  const isFile = FILE_ENDING.test(path.replace(SCRIPT_ENDING, '')) && !/\.html?$/i.test(path);
  if (isFile || params.some(([name]) => SIGNATURE.test(name))) return false;
  const isDownload = wordsOf(path).some((word) => /^(?:downloads?|dl|attachments?)$/.test(word));
  return params.some(([name, value]) => {
    if (isForgeryGuard(name)) return value !== '';
    // Some sites make the token the parameter's name.
    if (/^[\da-f]{32}$/.test(name)) return true;
    const looksRandom = value.length >= 16 || (value.length >= 6 && /\d/.test(value));
    return TOKEN.test(name) && !READING_TOKEN.test(name) && looksRandom && !isDownload;
  });
}
