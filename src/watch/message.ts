// What is delivered: changes for programs, and a text that a chat service shows as it is.
import { plural } from '../text/format/figures.js';
import { cutEnd, oneLine, toJson } from '../text/format/printable.js';
import type { Notice } from './notices.js';

const MAX_CHANGES = 100;
/** One change that is larger goes alone. */
const MAX_BYTES = 256 * 1024;
/** Chat services cut or refuse a longer text. */
const MAX_TEXT = 3500;
const MAX_LINE = 400;

/** Chats have no escape in common, so each character that mentions or formats gives way to one that looks like it. */
// prettier-ignore
const LOOK_ALIKES: Readonly<Record<string, string>> = {
  '@': '＠', '<': '‹', '>': '›', '*': '∗', _: '＿', '`': 'ˋ', '~': '∼', '[': '［', ']': '］', '|': '¦', '#': '＃', '&': '＆', '\\': '＼',
};

/** Text from a page as words that a chat leaves alone. It makes no link either. */
const inert = (text: string): string =>
  oneLine(text)
    .replace(/[@<>*_`~[\]|#&\\]/g, (mark) => LOOK_ALIKES[mark]!)
    .replace(/:(?=\/\/|[a-z+][\w＿+-]*:)/gi, '꞉')
    .replace(/^(?=[-+/]|\d+[.)] )/, '\u200b');

/** The URL of a crawled page stays a link. */
const inertUrl = (url: string): string =>
  oneLine(url).replace(
    /[@<>*_`~[\]|\\]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export interface Message {
  readonly json: string;
  /** The number of its last change. */
  readonly last: number;
}

export const alarmJson = (line: string): string =>
  toJson({ text: cutEnd(inert(`The watch has gone blind. ${line}`), MAX_TEXT), changes: [] });

/** The first of these changes that fit in one message; undefined if there are none. */
export function firstMessage(notices: Iterable<Notice>): Message | undefined {
  const batch: Notice[] = [];
  let bytes = 0;
  for (const notice of notices) {
    bytes += Buffer.byteLength(toJson(notice.json));
    if (batch.length > 0 && bytes > MAX_BYTES) break;
    if (batch.push(notice) === MAX_CHANGES) break;
  }
  let length = 0;
  const lines = batch
    .map(
      ({ name, url, gist }) =>
        `${name === url ? inertUrl(url) : inert(cutEnd(name, MAX_LINE))}: ${inert(cutEnd(gist, MAX_LINE))}`,
    )
    .filter((line) => (length += line.length + 1) <= MAX_TEXT);
  if (lines.length < batch.length)
    lines.push(`and ${plural(batch.length - lines.length, 'more change')}`);
  const json = toJson({ text: lines.join('\n'), changes: batch.map((notice) => notice.json) });
  return batch.length > 0 ? { json, last: batch.at(-1)!.number } : undefined;
}
