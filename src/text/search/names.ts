/** Letters and digits, perhaps joined as code joins them. */
const IDENTIFIER = /\w{1,100}(?:(?:\.|::|->)\w{1,100}){0,8}/g;
const SEPARATOR = /\.|::|->/;
/** With an underscore, a dot or an inner capital, it is no plain word. */
const COMPOUND = /[_.:>]|[a-z][A-Z]/;

/** One term for a whole identifier. Its last character keeps the index from stemming it. */
const nameTerm = (identifier: string): string =>
  `${identifier.toLowerCase().replace(/[\W_]/g, '+')}#`;

/** The term for a typed word, if it is one identifier. */
export function nameOf(word: string): string | undefined {
  const [only, other] = word.match(IDENTIFIER) ?? [];
  return only && !other ? nameTerm(only) : undefined;
}

/** A member's name apart from what it belongs to, as `join` and `path` are in `os.path.join`. */
export function memberOf(
  word: string,
): { readonly owner: string; readonly name: string } | undefined {
  const [name, owner] = nameOf(word) ? word.split(SEPARATOR).toReversed() : [];
  return name && owner ? { owner, name } : undefined;
}

/** The terms for each identifier and its endings: `os.path.join` is also `path.join` and `join`. */
function termsFor(identifiers: readonly string[]): string[] {
  return [...new Set(identifiers)].flatMap((identifier) =>
    identifier.split(SEPARATOR).map((_, at, parts) => nameTerm(parts.slice(at).join('.'))),
  );
}

/** What a heading or a signature defines: its words up to any parameters, and an anchor that is a name. */
export function namesDefined(heading: string, anchor = ''): string[] {
  const [beforeParameters = ''] = heading.split(/(?<=\w) ?\(/, 1);
  const [anchorName = ''] = anchor.split('(', 1);
  const named = nameOf(anchorName) ? anchorName : '';
  return [...new Set(termsFor(`${beforeParameters} ${named}`.match(IDENTIFIER) ?? []))];
}

const OPENING = new RegExp(String.raw`^${IDENTIFIER.source}(?= ?\(|\t|$)`, 'gm');

/** What reference tables and lists explain: an identifier that has a line or a row to itself, or opens a signature. */
export const namesListed = (text: string): string[] => (text.match(OPENING) ?? []).map(nameTerm);

/** The identifiers in a text that could not be found as plain words. */
export const namesUsed = (text: string): string[] =>
  (text.match(IDENTIFIER) ?? [])
    .filter((each) => COMPOUND.test(each) && /[a-z]/i.test(each))
    .map(nameTerm);
