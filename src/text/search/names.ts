// Terms for identifiers such as `os.path.join`, so that a search finds the section that defines one.

/** Letters and digits, perhaps joined as code joins them. */
const IDENTIFIER = /\w{1,100}(?:(?:[.#]|::|->)\w{1,100}){0,8}/g;
const SEPARATOR = /[.#]|::|->/;
/** With an underscore, a dot or an inner capital, it is no plain word. */
const COMPOUND = /[_.#:>]|[a-z][A-Z]/;

const MAX_PARTS = 6;
/** A heading with five or more plain words in a row is a sentence, which mentions a name but does not define it. */
const SENTENCE = /(?:(?:^| )[a-z]+(?= )){4}/i;

/** One term for a whole identifier. Its last character keeps the index from stemming it. */
const nameTerm = (identifier: string): string =>
  `${identifier.toLowerCase().replace(/\W+|_/g, '+')}#`;

/** The term for a typed word, if it is one identifier. */
export function nameOf(word: string): string | undefined {
  const [only, other] = word.match(IDENTIFIER) ?? [];
  return only && !other ? nameTerm(only) : undefined;
}

/** Whether a typed word can only be an identifier. The punctuation of a sentence does not make it one. */
export const isCompound = (word: string): boolean =>
  COMPOUND.test(word.match(IDENTIFIER)?.[0] ?? '') || word.includes('()');

/** A member's name apart from what it belongs to, as `join` and `os.path` are in `os.path.join`. */
export function memberOf(
  word: string,
): { readonly owner: string; readonly name: string } | undefined {
  const parts = (nameOf(word) && word.match(IDENTIFIER)?.[0].split(SEPARATOR)) || [];
  const name = parts.pop() ?? '';
  // 3.14 is a number.
  return /^[a-z_]/i.test(name) && parts.length > 0 ? { owner: parts.join('.'), name } : undefined;
}

/** The term for a name from a page's URL or anchors. It starts with `+`, so that no typed word or prefix matches it by accident. */
export const pageNameTerm = (name: string): string => `+${name}`;

/** Manuals name a page for what it describes: `java/util/List.html` is `java.util.List`, or `List`, in that order. */
export function namesOfPage(url: string): string[] {
  const path = url.replace(/^\w+:\/\/[^/]*|[?#].*/g, '').replace(/(?:\/index)?(?:\.html?|\/)$/, '');
  const parts = path.split(/[/.]/).slice(-MAX_PARTS);
  const name = parts.slice(parts.findLastIndex((part) => !/^\w+$/.test(part)) + 1).join('.');
  return name ? termsFor([name]) : [];
}

/** The terms for each identifier and its endings: `os.path.join` is also `path.join` and `join`. */
function termsFor(identifiers: readonly string[]): string[] {
  return [...new Set(identifiers)].flatMap((identifier) =>
    identifier.split(SEPARATOR).map((_, at, parts) => nameTerm(parts.slice(at).join('.'))),
  );
}

/** What a heading or a signature defines: its words up to any parameters, and an anchor that is a name. */
export function namesDefined(heading: string, anchor = ''): string[] {
  const [beforeParameters = '', parameters] = heading.split(/(?<=\w) ?\(/, 2);
  const words = beforeParameters.match(IDENTIFIER) ?? [];
  const isSentence = parameters === undefined && SENTENCE.test(heading);
  const [anchorName = ''] = anchor.split('(', 1);
  const named = nameOf(anchorName) ? anchorName : '';
  return [...new Set(termsFor([...(isSentence ? [] : words), ...(named.match(IDENTIFIER) ?? [])]))];
}

/** An anchor may be all that spells out a member's full name, and its owner's. */
export function namesAnchored(anchor: string): string[] {
  const member = memberOf(anchor);
  return member ? [nameOf(anchor)!, nameTerm(member.owner)].map(pageNameTerm) : [];
}

const OPENING = new RegExp(String.raw`^${IDENTIFIER.source}(?= ?\(|\t|$)`, 'gm');

/** What reference tables and lists explain: an identifier that has a line or a row to itself, or opens a signature. */
export const namesListed = (text: string): string[] => (text.match(OPENING) ?? []).map(nameTerm);

/** The identifiers in a text that could not be found as plain words. */
export const namesUsed = (text: string): string[] =>
  (text.match(IDENTIFIER) ?? [])
    .filter((each) => COMPOUND.test(each) && /[a-z]/i.test(each))
    .map(nameTerm);
