import { unescape } from 'node:querystring';
import { scanTags } from '../../text/html/tokenizer.js';
import { MONTH } from '../url/shape.js';
import { targetOf } from '../url/url.js';

const WEEKDAY = '(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?';

/** Hashes, dates, clocks and tallies are new on every page of a calendar or of a filter, and say nothing. */
const NOISE = new RegExp(
  [
    String.raw`\b[\da-f][\da-f-]{23,}`,
    String.raw`\d{1,4}[-/.]\d\d?[-/.]\d{1,4}t?`,
    String.raw`\d\d?:\d\d(?::[\d.]+)?`,
    String.raw`(?:\d\d?\w{0,2} )?\b(?:${MONTH})\b\.?(?: \d\d?\w{0,2}\b,?)?(?: -?\d{1,6})?`,
    String.raw`\b${WEEKDAY}\b`,
    String.raw`\(\d+\)`,
    String.raw`[\d.,]{1,12} ?(?:ms|s|secs?|seconds?|min|minutes?|hours?|days?|queries|results?|items?|products?|matches|hits)\b`,
  ].join('|'),
  'g',
);
/** A price is one word, so that `7.99` is no echo of `?id=7`. */
const WORD = /\d+(?:[.,]\d+)+|[a-z\d\u0080-\uffff]+/g;

const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];
const plain = (word: string): string => word.replace(/^0+(?=\d)/, '');

/**
 * What a page says: each line of its text and each of its images, with what is left of that without the
 * words that echo one of the given URLs. The bytes are read as they are, since passages are only compared.
 */
export function passagesOf(
  bytes: Buffer,
  isHtml: boolean,
  urls: readonly string[],
): Map<string, string> {
  const html = bytes.toString('latin1');
  const asBytes = (url: string): string => Buffer.from(unescape(targetOf(url))).toString('latin1');
  const echoes = new Set(
    urls.flatMap((url) => wordsIn(`${targetOf(url)} ${asBytes(url)}`)).map(plain),
  );
  const passages = new Map<string, string>();
  function addLines(text: string): void {
    for (const line of text.toLowerCase().replace(NOISE, ' ').split('\n')) {
      const words = wordsIn(line);
      const own = words.filter((word) => !echoes.has(plain(word)));
      passages.set(words.join(' '), own.join(' '));
    }
  }
  let isShown = true;
  if (!isHtml) addLines(html);
  scanTags(isHtml ? html : '', {
    onTag(tag) {
      isShown = tag.closing || (tag.name !== 'script' && tag.name !== 'style');
      const image = tag.name === 'img' && tag.attribute('src')?.replace(/[?;].*/s, '');
      if (image) passages.set(image, image);
    },
    onText: (start, end) => isShown && addLines(html.slice(start, end)),
  });
  return passages;
}
