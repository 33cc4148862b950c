/** Scripts that are written without spaces between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;

const TOKEN = new RegExp(
  String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_]){1,256}`,
  'gu',
);
const ASCII_TOKEN = /\w{1,256}/g;
const NON_ASCII = /[\u0080-\uffff]/;

/** The words of a text, in lower case. Each Chinese or Japanese character is a word of its own. */
export function tokensOf(text: string): string[] {
  const isAscii = !NON_ASCII.test(text);
  const folded = (isAscii ? text : text.normalize('NFKC')).toLowerCase();
  return folded.match(isAscii ? ASCII_TOKEN : TOKEN) ?? [];
}
