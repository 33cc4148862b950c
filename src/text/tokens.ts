import { NON_ASCII } from './html/characters.js';

/** Chinese and Japanese, which are written without spaces between words. */
const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;

const TOKEN = new RegExp(String.raw`[${CJK}]|(?:(?![${CJK}])[\p{L}\p{M}\p{N}_]){1,256}`, 'gu');
const ASCII_TOKEN = /\w{1,256}/g;

/** Many a text is ASCII but for its quotes and dashes, and a simpler pattern finds its words much faster. */
const hasOnlyAsciiWords = (text: string): boolean =>
  !/[\p{L}\p{M}\p{N}]/u.test(text.match(/[\u0080-\uffff]+/g)?.join('') ?? '');

/** The words of a text, in lower case. Each Chinese or Japanese character is a word of its own. */
export function tokensOf(text: string): string[] {
  const folded = (NON_ASCII.test(text) ? text.normalize('NFKC') : text).toLowerCase();
  return folded.match(hasOnlyAsciiWords(folded) ? ASCII_TOKEN : TOKEN) ?? [];
}

/**
 * Scripts whose words are not set apart by spaces, or, in Korean, from their endings. Each letter
 * is indexed by itself and a word is looked for as a phrase, which finds it wherever it stands.
 */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;

/** Stands where punctuation parts two such letters, so that no word is found across it. */
const BREAK = '·';
const PARTED = new RegExp(String.raw`(?<=[${UNSPACED}])[\p{P}\n]+ ?(?=[${UNSPACED}])`, 'gu');

/** A letter before `++` or `#` is the name of a language. */
const TERM = new RegExp(
  String.raw`[${UNSPACED}${BREAK}]|[a-z](?:\+\+|#(?!\w))|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}]){1,100}`,
  'gu',
);
const ASCII_TERM = /[a-z](?:\+\+|#(?!\w))|[a-z\d]{1,100}/g;
const ACCENTED = /[\u00c0-\u024f\u1e00-\u1eff]/g;

export const isUnspaced = (term: string): boolean => IS_UNSPACED.test(term);
const IS_UNSPACED = new RegExp(`^[${UNSPACED}${BREAK}]`, 'u');

/** Latin letters without their accents. The length stays, so offsets hold for the original. */
export const unaccented = (text: string): string =>
  text.replace(ACCENTED, (letter) => letter.normalize('NFD').charAt(0));

/** The terms that a text is indexed and searched by. SQLite does no more to them than stem them. */
export function termsOf(text: string): string[] {
  if (!NON_ASCII.test(text)) return text.toLowerCase().match(ASCII_TERM) ?? [];
  const folded = unaccented(text.normalize('NFKC')).toLowerCase().replaceAll(BREAK, ' ');
  return (
    (hasOnlyAsciiWords(folded)
      ? folded.match(ASCII_TERM)
      : folded.replace(PARTED, BREAK).match(TERM)) ?? []
  );
}
