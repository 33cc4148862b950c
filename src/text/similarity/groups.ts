import { UsageError } from '../../errors.js';
import type { Steps } from '../../interruption.js';
import { blocksOf, type Group } from './blocks.js';
import { bandedTextsOf, NearIndex, type Corpus, type BandedText } from './near-index.js';
import { cachedShingles, cosine, type Shingles } from './shingles.js';

interface Pair {
  readonly similarity: number;
  isInGroup: boolean;
}

interface Graph {
  readonly threshold: number;
  readonly shinglesOf: (id: number) => Shingles;
  readonly blockOf: ReadonlyMap<number, Group>;
  /** The near pairs, from either end, but for those inside a block. */
  readonly pairs: Map<number, Map<number, Pair>>;
}

const MAX_PAIRS = 3_000_000;

/** Groups in which every two texts are near, and which between them hold every near pair. */
export function* groupsOf(corpus: Corpus, threshold: number): Steps<Group[]> {
  const shinglesOf = cachedShingles(corpus.textOf);
  const texts = [...bandedTextsOf(corpus, threshold)];
  const blocks = yield* blocksOf(texts, threshold, shinglesOf);
  const blockOf = new Map(blocks.flatMap((block) => block.ids.map((id) => [id, block] as const)));
  const graph: Graph = { threshold, shinglesOf, blockOf, pairs: new Map() };
  yield* findPairs(graph, texts, blocks);

  const groups = blocks.map((block) =>
    grow(graph, block, graph.pairs.get(block.ids[0]!)?.keys() ?? []),
  );
  // Texts outside the blocks go first: they have all their neighbours listed.
  const ids = [...graph.pairs.keys()].sort((a, b) => +blockOf.has(a) - +blockOf.has(b) || a - b);
  for (const id of ids) {
    const neighbours = graph.pairs.get(id)!;
    for (const { isInGroup } of neighbours.values()) {
      if (isInGroup) continue;
      const wanted = [...neighbours].sort(([, a], [, b]) => +a.isInGroup - +b.isInGroup);
      groups.push(
        grow(
          graph,
          { ids: [id], similarity: 1 },
          wanted.map(([other]) => other),
        ),
      );
      yield;
    }
  }
  return groups;
}

function* findPairs(graph: Graph, texts: readonly BandedText[], blocks: readonly Group[]): Steps {
  const { threshold, shinglesOf, blockOf, pairs } = graph;
  const index = new NearIndex(threshold, shinglesOf);
  const byId = new Map(texts.map((text) => [text.id, text]));
  const link = (from: number, to: number, pair: Pair): void => {
    pairs.set(from, (pairs.get(from) ?? new Map<number, Pair>()).set(to, pair));
  };
  let count = 0;
  const batches = [
    ...texts.filter(({ id }) => !blockOf.has(id)).map((text) => [text]),
    ...blocks.map(({ ids }) => ids.map((id) => byId.get(id)!)),
  ];
  // A block is looked up before any of it is added, so its texts never meet each other.
  for (const batch of batches) {
    for (const text of batch) {
      for (const { id, similarity } of index.matches(text)) {
        if (++count > MAX_PAIRS) {
          throw new UsageError(
            `over ${MAX_PAIRS / 1e6} million pairs of pages reach ${threshold} without forming ` +
              'clear groups. Try another threshold',
          );
        }
        const pair = { similarity, isInGroup: false };
        link(id, text.id, pair);
        link(text.id, id, pair);
      }
      yield;
    }
    if (batch !== batches.at(-1)) for (const text of batch) index.add(text);
  }
}

/** Adds each candidate that is near all who are in the group by then. */
function grow(graph: Graph, start: Group, candidates: Iterable<number>): Group {
  const { blockOf } = graph;
  const members = new Map<Group | undefined, number[]>([
    [blockOf.get(start.ids[0]!), [...start.ids]],
  ]);
  let { similarity } = start;
  for (const id of candidates) {
    const block = blockOf.get(id);
    const pairs = pairsWith(graph, id, members);
    if (!pairs) continue;
    for (const pair of pairs) {
      pair.isInGroup = true;
      similarity = Math.min(similarity, pair.similarity);
    }
    const mates = members.get(block);
    if (mates) {
      similarity = Math.min(similarity, block?.similarity ?? 1);
      mates.push(id);
    } else members.set(block, [id]);
  }
  return { ids: [...members.values()].flat(), similarity };
}

/** A text's pairs with the members outside its own block; undefined if one of them is not near. */
function pairsWith(
  { threshold, shinglesOf, blockOf, pairs }: Graph,
  id: number,
  members: ReadonlyMap<Group | undefined, readonly number[]>,
): Pair[] | undefined {
  const found: Pair[] = [];
  const known = pairs.get(id);
  for (const [block, others] of members) {
    if (block && block === blockOf.get(id)) continue;
    for (const other of others) {
      // A pair that the signatures missed would otherwise split the group.
      const pair = known?.get(other) ?? {
        similarity: cosine(shinglesOf(id), shinglesOf(other)),
        isInGroup: false,
      };
      if (pair.similarity < threshold) return undefined;
      found.push(pair);
    }
  }
  return found;
}
