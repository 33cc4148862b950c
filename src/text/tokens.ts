/** Scripts that are written without spaces between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;

const TOKEN = new RegExp(
  String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_]){1,256}`,
  'gu',
);
const ASCII_TOKEN = /\w{1,256}/g;
const NON_ASCII = /[\u0080-\uffff]/;

/** Many a text is ASCII but for its quotes and dashes, and a simpler pattern finds its words much faster. */
export const hasOnlyAsciiWords = (text: string): boolean =>
  !/[\p{L}\p{M}\p{N}]/u.test(text.match(/[\u0080-\uffff]+/g)?.join('') ?? '');

/** The words of a text, in lower case. Each Chinese or Japanese character is a word of its own. */
export function tokensOf(text: string): string[] {
  const folded = (NON_ASCII.test(text) ? text.normalize('NFKC') : text).toLowerCase();
  return folded.match(hasOnlyAsciiWords(folded) ? ASCII_TOKEN : TOKEN) ?? [];
}
