import { isCompound, memberOf, nameOf, pageNameTerm } from '../../text/search/names.js';
import type { Phrase, Query } from '../../text/search/query.js';
import { termsOf } from '../../text/tokens.js';

// A query in FTS5's syntax, for each table. Terms hold no quotes, so nothing typed is read as syntax.

export const phrasesOf = ({ wanted, preferred = [] }: Query): Phrase[] => [
  ...wanted.flat(),
  ...preferred,
];

export function inPages(query: Query): string {
  const { wanted, unwanted, preferred } = query;
  const required = [...wanted, ...(preferred?.length ? [phrasesOf(query)] : [])]
    .map((choices) => anyOf(choices.flatMap((phrase) => [exactly(phrase), ...byPageName(phrase)])))
    .join(' AND ');
  return unwanted.length > 0 ? `(${required}) NOT ${anyOf(unwanted.map(exactly))}` : required;
}

/** The page of `java.util.List` may never spell out that name, or `List.add`. */
function byPageName({ text, isQuoted, isPrefix }: Phrase): string[] {
  const member = isQuoted || isPrefix ? undefined : memberOf(text);
  if (!member) return [];
  return [pageNamed(text), `(title:${pageNamed(member.owner)} AND ${inARow(member.name)})`];
}

/** Many manuals name the owner in a page's title, and only the member in its heading. */
export function inTitles(query: Query): string {
  const names = identifiersOf(query);
  const owners = names.flatMap((name) => memberOf(name)?.owner ?? []);
  return anyOf([
    ...phrasesOf(query).map(exactly),
    ...owners.map((owner) => inARow(owner.split('.').at(-1)!)),
    ...[...names, ...owners, ...joinedNames(query)].map(pageNamed),
  ]);
}

/** Prefixes are left out, since there are too many link texts to search by prefix quickly. */
export const inLabels = (query: Query): string =>
  inTitles({
    ...query,
    preferred: [],
    wanted: [phrasesOf(query).filter(({ isPrefix }) => !isPrefix)],
  });

/** A word that very many pages have is looked for only where it is an identifier. */
export function inSections(query: Query, isCommon: (phrase: Phrase) => boolean): string {
  const names = identifiersOf(query);
  return anyOf([
    ...phrasesOf(query).flatMap((phrase) => (isCommon(phrase) ? [] : exactly(phrase))),
    ...names.map((name) => `"${nameOf(name)}"`),
    ...names.flatMap((name) => memberOf(name)?.name ?? []).map(defining),
    ...joinedNames(query).map(defining),
  ]);
}

/** For a query that is one identifier: what defines its last part, then what defines all of it. */
export function inDefinitions(query: Query): string[] {
  const [name] = phrasesOf(query).length === 1 ? identifiersOf(query) : [];
  return name ? [memberOf(name)?.name ?? [], name].flat().map(defining) : [];
}

const identifiersOf = (query: Query): string[] =>
  phrasesOf(query).flatMap(({ text, isPrefix }) =>
    !isPrefix && nameOf(text) && (!query.isProse || isCompound(text)) ? text : [],
  );

/** People type `thread pool` for `ThreadPool`, and `csv reader` for `csv.reader` or `csv_reader`. */
function joinedNames(query: Query): string[] {
  const names = identifiersOf(query);
  const isAllNames = names.length > 1 && names.length === phrasesOf(query).length;
  return isAllNames ? [names.join(''), names.join('.')].filter((name) => nameOf(name)) : [];
}

export const exactly = ({ terms, isPrefix }: Phrase): string =>
  `"${terms.join(' ')}"${isPrefix ? '*' : ''}`;
const inARow = (text: string): string => `"${termsOf(text).join(' ')}"`;
const defining = (name: string): string => `defines:"${nameOf(name)}"`;
const pageNamed = (name: string): string => `"${pageNameTerm(nameOf(name) ?? '')}"`;
/** The empty phrase matches nothing. */
const anyOf = (matches: readonly string[]): string => `(${matches.join(' OR ') || '""'})`;
