// Links that act on a site when they are requested, as far as their URLs tell.
import { unescape } from 'node:querystring';
import { names } from '../../text/html/characters.js';
import { pathAndParams, targetOf } from './url.js';
import { extname } from 'node:path/posix';
import { mimeTypes } from '../../on-demand.cjs';

/** These lose something, so they count almost wherever they stand. */
const DESTRUCTIVE =
  names(`delete remove destroy purge unsubscribe supprimer effacer desinscrire désinscrire
  löschen loeschen entfernen abbestellen eliminar borrar excluir apagar remover elimina rimuovi cancella
  verwijder verwijderen usun usuń smazat radera slett poista hapus udalit удалить 删除 刪除 削除 삭제`);

/** These count at the end of a path, or with an object. */
const PLAIN_VERBS =
  names(`del erase wipe trash untrash optout approve unapprove disapprove reject activate
  deactivate enable disable toggle revoke cancel reset revert rollback publish unpublish unban unblock unlock
  unfollow unlike unwatch unstar unspam unarchive upvote downvote uninstall resend dismiss flush restart reboot
  shutdown suspend regenerate impersonate desactiver désactiver abmelden deaktivieren desactivar`);

/** These name a page too, as in `/subscribe`, so they need an object. */
const VERBS_WITH_OBJECT =
  names(`subscribe like vote follow star favorite favourite flag spam ban block kick
  mute lock pin unpin close reopen join leave accept decline deny refund undelete restore`);

/** These are as often a list or a chapter, so they count only after an id or as a script's command. */
const WEAK_VERBS =
  names(`edit update save add create set move rename merge clone copy duplicate archive clear
  empty hide mark patrol protect unprotect watch confirm send submit pay buy install upgrade run execute start
  stop retry sync assign complete undo`);

/** Every link's label is tested, so most are ruled out at once. */
const STARTS_WITH_COMMAND = new RegExp(
  `^\\P{L}*(?:mark|move|${[...DESTRUCTIVE, ...PLAIN_VERBS].join('|')})`,
  'iu',
);

/** What a command is about, as in `delete-user`. With any other word, it is more likely a title. */
const OBJECTS =
  names(`id all account user member post page item comment message file entry record order topic
  thread cache session selected read unread patrolled`);

const GLUED = new RegExp(`^(.{3,12}?)(${[...OBJECTS].join('|')})$`);

/** What lies under one of these is written to be read, and a number there is a version. */
const MANUALS = names(
  'doc docs documentation help manual reference guide guides kb blog news commands components',
);
/** The segment after one of these is a name. */
const NAMERS = names('wiki tag tags category topics search mail folder');

/** The parameters by which one script is told what to do, and those that may as well choose a view. */
const COMMAND =
  /^_?(?:a[ck](?:t|tion|tie|cion|ao|cja)\d?|azione|\w+action|do|cmd|command|task|method)$/;
const MODE = /^(?:op|operation|mode|func|function|view)$/;
/** Parameters that choose what is shown, so that `?status=trash` is a list and `?q=delete` a search. */
const CHOICE =
  /^(?:[qs]|.*(?:query|search|terms?|keywords?|tags?|title|name|filter|status|state|type|category|topic|sort|order|orderby|tab|section|word|highlight))$/;
/** Parameters that hold the path of a page of their own script. */
const ROUTE = /^(?:[qr]|_?route|path|page)$/;
/** Numbers that name no object. */
const COUNTER = /^(?:p|pg|paged?|offset|start|limit|per_?page|year|month|day|v|version)$/i;

const SCRIPT_ENDING = /\.(?:php\d?|as[ph]x?|jspa?|jsf|do|action|cgi|pl|cfm|json)$/i;
const PAGE_ENDING = /\.html?$/i;
const ID = /^(?:\d+|[A-Z]+-\d+|(?=.*\d)[\da-fA-F-]{16,})$/;

/** `deleteUser`, `delete-user`, `DELETE_USER` and `deleteuser` are the same two words. */
function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  return words.flatMap((word) => {
    const [, verb, object] = GLUED.exec(word) ?? [];
    return verb && object && isVerb(verb) ? [verb, object] : word;
  });
}

interface Parts {
  readonly path: string;
  readonly params: readonly (readonly [name: string, value: string])[];
  /** The query names an object. */
  readonly hasId: boolean;
}

function partsOf(url: string): Parts {
  const [path, params] = pathAndParams(url);
  const hasId = params.some(
    ([name, value]) => /id$/i.test(name) || (ID.test(value) && !COUNTER.test(name)),
  );
  return { path: unescape(path), params, hasId };
}

const isSureVerb = (word = ''): boolean => DESTRUCTIVE.has(word) || PLAIN_VERBS.has(word);
const isVerb = (word = ''): boolean =>
  isSureVerb(word) || VERBS_WITH_OBJECT.has(word) || WEAK_VERBS.has(word);

/** Whether words are a command by themselves, such as "delete", "delete this post" or "mark as read". */
export function isCommand(text: string): boolean {
  if (!STARTS_WITH_COMMAND.test(text)) return false;
  const [verb, ...rest] = wordsOf(text);
  if (verb === 'mark' || verb === 'move')
    return /^(?:as |all )*(?:un)?read$|^to trash$/.test(rest.join(' '));
  const objects = rest[0] === 'this' ? rest.slice(2) : rest;
  return isSureVerb(verb) && objects.length <= 2 && objects.every((word) => OBJECTS.has(word));
}

/** Whether a URL tells the site to do something, such as `/items/12/delete` or `?action=edit`. */
export function namesAction(url: string): boolean {
  const { path, params, hasId } = partsOf(url);
  return pathActs(path, hasId) || params.some(([name, value]) => paramActs(name, value, hasId));
}

export const namesDestruction = (url: string): boolean =>
  namesAction(url) && wordsOf(unescape(targetOf(url))).some((word) => DESTRUCTIVE.has(word));

function pathActs(path: string, hasId: boolean): boolean {
  const steps = path.replace(SCRIPT_ENDING, '').split('/').filter(Boolean);
  const manualAt = steps.findIndex((step) => MANUALS.has(step.toLowerCase()));
  return steps.some((step, at) => {
    const [earlier = '', before = '', after] = [steps[at - 2], steps[at - 1], steps[at + 1]];
    const isLast = after === undefined;
    const name = isLast ? step.replace(PAGE_ENDING, '') : step;
    const words = name.includes('.') ? [] : wordsOf(name);
    const verb = words.length === 1 ? words[0]! : '';
    const isNamed = MANUALS.has(before.toLowerCase()) || NAMERS.has(before.toLowerCase());
    const precedesId = isLast ? hasId : ID.test(after);
    if (isNamed && !precedesId) return false;
    if (manualAt >= 0 && manualAt < at)
      return DESTRUCTIVE.has(verb) && (precedesId || (isLast && name === step));

    const isDate =
      [earlier, before].some((each) => /^(?:19|20)\d\d$/.test(each)) && !isSureVerb(verb);
    const followsId = ID.test(before) && !isDate;
    const hasObject = followsId || precedesId;
    // A file is only read, though a form's target may end in `.html` too.
    if (name !== step && !hasObject) return false;
    if (DESTRUCTIVE.has(verb)) return true;
    if (PLAIN_VERBS.has(verb)) return hasObject || isLast;
    if (VERBS_WITH_OBJECT.has(verb)) return hasObject || (isLast && at >= 2);
    if (WEAK_VERBS.has(verb)) return followsId;
    return (
      (!isDate && isCommand(name)) || (words.length === 2 && precedesId && words.some(isSureVerb))
    );
  });
}

function paramActs(name: string, value: string, hasId: boolean): boolean {
  const [key, word] = [name.toLowerCase(), value.toLowerCase()];
  if (COMMAND.test(key) && wordsOf(value).some(isVerb)) return true;
  if (MODE.test(key) && (word === 'edit' || (key !== 'view' && isCommand(value)))) return true;
  if (ROUTE.test(key) && /\w\/\w/.test(value) && pathActs(value, hasId)) return true;
  if (CHOICE.test(key)) return false;
  return isCommand(name) || DESTRUCTIVE.has(word) || (hasId && PLAIN_VERBS.has(word));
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
  const { path, params, hasId } = partsOf(url);
  const named = params.map(([name, value]) =>
    COMMAND.test(name.toLowerCase()) || name === 'route' ? value : name,
  );
  if (named.some((name) => CART_PARAM.test(lettersOf(name)))) return true;
  // A path needs a product too, as `/add-to-cart` alone may be a page about such links.
  const steps = path.replace(SCRIPT_ENDING, '').split('/').filter(Boolean);
  if (steps.some((step) => MANUALS.has(step))) return false;
  return (hasId ? steps : steps.slice(0, -1)).some(
    (step, at) =>
      wordsOf(step).length <= 3 && CART_PATH.test(lettersOf(steps.slice(0, at + 1).join(''))),
  );
}

const CSRF =
  /[cx]srf|sesskey|sectok|form_?(?:key|hash)|(?:authenticity|verification|forgery)_?token/i;
/** Some French words, such as "annonce", hold it by chance. */
const NONCE = /^(?!(?:an|re|pro|d?[eé])nonc).*nonce/i;

/** Whether a field of this name holds a token against forged requests. */
export const isForgeryGuard = (name: string): boolean => CSRF.test(name) || NONCE.test(name);

const TOKEN = /token|jeton|gettone|токен|令牌|トークン|토큰/i;
/** Tokens that turn a page, grant access or name a thing, and guard no action. */
const READING_TOKEN =
  /page|next|prev|continu|cursor|sync|access|api|private|feed|rss|share|download|id$/i;
const SIGNATURE = /^(?:.*[-_])?(?:sig|signature|hmac|exp|expires?|expiry)$/i;

/** Whether a URL holds a nonce or a CSRF token. A site asks for one only where a request changes something. */
export function carriesToken(url: string): boolean {
  const { path, params } = partsOf(url);
  const ending = extname(path.replace(SCRIPT_ENDING, '').replace(PAGE_ENDING, ''));
  const isSigned = !!mimeTypes().lookup(ending) || params.some(([name]) => SIGNATURE.test(name));
  const isDownload = wordsOf(path).some((word) => /^(?:downloads?|dl|attachments?)$/.test(word));
  return params.some(([name, value]) => {
    if (value === '' || (isSigned && !CSRF.test(name))) return false;
    // Some sites make the token the parameter's name.
    if (isForgeryGuard(name) || /^[\da-f]{32}$/.test(name)) return true;
    const looksRandom = value.length >= 16 || (value.length >= 6 && /\d/.test(value));
    return TOKEN.test(name) && !READING_TOKEN.test(name) && looksRandom && !isDownload;
  });
}
