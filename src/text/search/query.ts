import { isUnspaced, termsOf } from '../tokens.js';

/** Terms that must stand in a row. */
export interface Phrase {
  readonly terms: readonly string[];
  /** The last term may go on, as in `crawl*`. */
  readonly isPrefix: boolean;
  readonly isQuoted: boolean;
  /** As it was typed, without quotes. */
  readonly text: string;
}

export interface Query {
  /** A page must hold one phrase of each list. */
  readonly wanted: readonly (readonly Phrase[])[];
  readonly unwanted: readonly Phrase[];
  /** Not required, but a page that holds them ranks higher. */
  readonly preferred?: readonly Phrase[];
  /** It was typed as a sentence, so a plain word such as "open" is no identifier. */
  readonly isProse?: boolean;
}

export const MAX_QUERY_LENGTH = 1000;

const PIECE = /(-(?!-))?(?:["“„「]([^"“”」]*)["“”」]|([^\s"“”„「」]+))/g;

/** Question words and particles: a page that answers a question need not repeat them. */
const FILLER = /^(如何|怎[么麼样樣]+|[为為]?什[么麼]|[的了吗嗎呢是在和与與])$/;

/** Reads what a person typed. Any text is a query; one without a word finds nothing. */
export function parseQuery(text: string): Query {
  const pieces = [...text.matchAll(PIECE)];
  const wanted: Phrase[][] = [];
  const unwanted: Phrase[] = [];
  let isAlternative = false;
  for (const [index, [whole, minus, quoted, bare = '']] of pieces.entries()) {
    // Only between two words are these operators.
    if ((whole === 'OR' || whole === 'AND') && wanted.length > 0 && index < pieces.length - 1) {
      isAlternative = whole === 'OR';
      continue;
    }
    const terms = termsOf(quoted ?? bare);
    if (terms.length === 0) continue;
    const phrase = {
      terms,
      isPrefix: bare.endsWith('*'),
      isQuoted: quoted !== undefined,
      text: quoted ?? bare,
    };
    if (minus) unwanted.push(phrase);
    else if (isAlternative) wanted.at(-1)?.push(phrase);
    else wanted.push([phrase]);
    isAlternative = false;
  }
  return { wanted, unwanted };
}

/**
 * The query with each unquoted run of Chinese split into its words, for when the run as a whole is
 * found nowhere: people type several words without a space. Undefined if it has no such run.
 */
export function loosened(query: Query): Query | undefined {
  let isLooser = false;
  const wanted = query.wanted.flatMap((choices) => {
    const [phrase] = choices;
    if (!phrase || choices.length > 1 || phrase.isQuoted) return [choices];
    if (phrase.terms.length < 3 || !phrase.terms.some(isUnspaced)) return [choices];
    isLooser = true;
    const run = phrase.terms.map((term) => (isUnspaced(term) ? term : ` ${term} `)).join('');
    return [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(run)]
      .filter(({ isWordLike, segment }) => isWordLike && !FILLER.test(segment))
      .map(({ segment }) => [
        { ...phrase, terms: termsOf(segment), text: segment, isPrefix: false },
      ]);
  });
  return isLooser ? { ...query, wanted } : undefined;
}
