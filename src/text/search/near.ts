import { distance } from 'fastest-levenshtein';
import { isUnspaced, termsOf } from '../tokens.js';
import { memberOf } from './names.js';
import type { Phrase, Query } from './query.js';

// How a query is loosened when too few pages have all its words.

const wordsIn = (text: string): Set<string> => new Set(text.split(/\s+/));
const QUESTION_WORDS = wordsIn(
  'how what whats why when where which who can could do does is are should',
);
const STOP_WORDS =
  wordsIn(`a about am an and any are as at be been being but by can could did do does for from had has have how i if in
  into is it its me my of on or our please s should so some than that the their them then there these they this those
  to was way we were what whats when where whether which who why will with without would you your`);

const isStopWord = ([phrase, other]: readonly Phrase[]): boolean =>
  !other &&
  !!phrase &&
  !phrase.isQuoted &&
  !phrase.isPrefix &&
  phrase.terms.every((term) => STOP_WORDS.has(term));

/**
 * Whether a query is a sentence, and no list of keywords. It has a stop word, and is a question or
 * has four words or more, as "convert a string to a date" does.
 */
export function isProse({ wanted }: Query): boolean {
  const phrases = wanted.flat();
  const isQuestion =
    (phrases.length > 2 && QUESTION_WORDS.has(phrases[0]?.terms[0] ?? '')) ||
    /[?？]$/.test(phrases.at(-1)?.text ?? '');
  return (isQuestion || wanted.length > 3) && wanted.some(isStopWord) && !wanted.every(isStopWord);
}

/** The query without its stop words, unless it has no others. */
export function keywordsOf(query: Query): Query {
  const wanted = query.wanted.filter((choices) => !isStopWord(choices));
  return wanted.length > 0 ? { ...query, wanted } : query;
}

/** The query loosened so that any one of its words will do. What is quoted is still required. */
export function anyWordOf(query: Query): Query {
  const isQuoted = (choices: readonly Phrase[]): boolean =>
    choices.every((phrase) => phrase.isQuoted);
  const quoted = query.wanted.filter(isQuoted);
  const free = query.wanted.filter((choices) => !isQuoted(choices)).flat();
  const parts = free.flatMap((phrase) =>
    phrase.terms.length < 2 || phrase.isPrefix || phrase.terms.some(isUnspaced)
      ? []
      : partsOf(phrase)
          .filter((term) => !STOP_WORDS.has(term))
          .map((term) => ({ ...phrase, terms: [term], text: term })),
  );
  return {
    ...query,
    wanted: quoted.length > 0 ? quoted : [[...free, ...parts]],
    preferred: quoted.length > 0 ? free : [],
  };
}

/** Only the last two parts of a name such as `java.util.List.add` count, since the first are on most pages. */
function partsOf({ text, terms }: Phrase): readonly string[] {
  const member = memberOf(text);
  return member ? termsOf(`${member.owner.split('.').at(-1)} ${member.name}`) : terms;
}

/** Puts other terms in place of some. What is quoted stays as typed. */
export function reworded(query: Query, replace: (term: string) => string): Query {
  const reword = (phrase: Phrase): Phrase => {
    if (phrase.isQuoted || phrase.isPrefix) return phrase;
    const terms = phrase.terms.map(replace);
    if (terms.every((term, at) => term === phrase.terms[at])) return phrase;
    return {
      ...phrase,
      terms,
      text: terms.reduce(
        (text, term, at) => text.replace(phrase.terms[at] as string, term),
        phrase.text.toLowerCase(),
      ),
    };
  };
  return { ...query, wanted: query.wanted.map((choices) => choices.map(reword)) };
}

/** Whether a term takes part in spelling correction. Numbers and very short words are too easily taken for others. */
export const isSpelled = (term: string): boolean => /^\p{L}[\p{L}\d]{2,39}$/u.test(term);

export const typosAllowed = (word: string): number =>
  word.length < 4 ? 0 : word.length < 8 ? 1 : 2;

/** How many letters must be added, dropped or changed. Two neighbours that changed places count as one typo. */
export function typosBetween(typed: string, word: string): number {
  const edits = distance(typed, word);
  if (edits !== 2 && edits !== 3) return edits;
  let at = 0;
  while (typed[at] === word[at]) at++;
  const swapped =
    typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2);
  return Math.min(edits, 1 + distance(swapped, word));
}
