const SAFE_SCHEME = /^(?:https?|ftp|mailto|tel):/;
// Longer addresses are left out: one link around many blocks is written once for each of them.
const MAX_URL_LENGTH = 2048;
const SPECIAL = /[\\`*[\]<|~]|&(?=#?\w{1,32};|#?\w{0,32}$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

export const escapeText = (text: string): string =>
  text.replace(SPECIAL, (mark) => (mark === '<' ? '&lt;' : `\\${mark}`));

export const escapeLineStart = (line: string): string =>
  line.replace(/^(?:[#>+=-]|:(?=-))/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

/**
 * TeX is written as it is, so a reader that knows no math must find no tag, link or code in it.
 * The spaces that see to this mean nothing to TeX.
 */
export const escapeFormula = (tex: string): string =>
  tex.replace(/<(?=\S)|\](?=[([])/g, '$& ').replaceAll('`', '‘');

/** A run of backticks that nothing in `code` can close. */
export function fenceFor(code: string, least: number): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** The absolute address of a link, unless it could run code. */
export function destination(href: string | undefined, base: string): string | undefined {
  if (href === undefined || href.length > MAX_URL_LENGTH) return undefined;
  const url = URL.parse(href, base)?.href ?? '';
  if (!SAFE_SCHEME.test(url)) return undefined;
  return url
    .replace(/[ ()<>\\`|"]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
    .replace(/&(?=#?\w{1,32};)/g, '&amp;');
}
