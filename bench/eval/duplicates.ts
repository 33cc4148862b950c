import { join } from 'node:path';
import { runAtOnce } from '../../src/interruption.js';
import { duplicateGroups } from '../../src/analysis/duplicates/duplicates.js';
import { regroup } from '../../src/analysis/duplicates/regroup.js';
import { tokensOf } from '../../src/text/tokens.js';
import { seededRandom } from '../../test/support/random.js';
import { libraryOf } from '../../test/support/text-library.js';
import { readJsonl } from './data.js';

/** Prints recall against brute force, the pairs below the threshold, and how the time grows. */
export async function evalDuplicates(dataDir: string): Promise<void> {
  const read = (file: string): string[][] =>
    readJsonl<{ text: string }>(join(dataDir, `${file}.jsonl.gz`))
      .map(({ text }) => tokensOf(text))
      .filter((tokens) => tokens.length >= 3);
  const news = read('classify/20news-train');
  const sources = [news.slice(0, 1200), read('classify/webkb-test'), read('main-text/chinese')];
  recall(withCopies(sources.flat()));
  scaling(news);
}

/** Each text and, for every third, four copies that are cut short or have words changed. */
function withCopies(texts: string[][]): string[][] {
  const random = seededRandom('copies');
  const copyOf = (tokens: string[]): string[] => {
    const change = random() ** 2 * 0.7;
    if (random() < 0.5) return tokens.slice(0, Math.max(3, tokens.length * (1 - change)));
    const copy = [...tokens];
    for (let edit = 0; edit < (tokens.length * change) / 4; edit++) {
      copy[Math.floor(random() * copy.length)] = `changed${edit}`;
    }
    return copy;
  };
  return texts.flatMap((tokens, at) => [
    tokens,
    ...Array.from({ length: at % 3 === 0 ? 4 : 0 }, () => copyOf(tokens)),
  ]);
}

/** The cosine of every pair that reaches 0.5, from the shingles as strings. */
function bruteForce(texts: string[][]): Map<string, number> {
  const holders = new Map<string, number[]>();
  const sizes: number[] = [];
  const cosines = new Map<string, number>();
  texts.forEach((tokens, id) => {
    const runs = new Set(tokens.slice(2).map((_, at) => tokens.slice(at, at + 3).join(' ')));
    const shared = new Uint32Array(id);
    for (const run of runs) {
      const others = holders.get(run) ?? [];
      for (const other of others) shared[other]!++;
      others.push(id);
      holders.set(run, others);
    }
    sizes.push(runs.size);
    shared.forEach((count, other) => {
      const cosine = count / Math.sqrt(runs.size * sizes[other]!);
      if (cosine >= 0.5) cosines.set(`${other} ${id}`, cosine);
    });
  });
  return cosines;
}

function recall(texts: string[][]): void {
  const cosines = bruteForce(texts);
  const db = libraryOf(texts.map((tokens) => tokens.join(' ')));
  console.log(`Near-duplicates among ${texts.length} texts`);
  for (const threshold of [0.5, 0.7, 0.8, 0.9, 0.95, 1]) {
    const found = new Set(
      runAtOnce(duplicateGroups(db, threshold)).flatMap(({ urls }) =>
        urls.flatMap((a, at) => urls.slice(at + 1).map((b) => `${a} ${b}`)),
      ),
    );
    const near = [...cosines.values()].filter((cosine) => cosine >= threshold).length;
    const right = [...found].filter((pair) => (cosines.get(pair) ?? 0) >= threshold).length;
    console.log(
      `  at ${threshold}: recall ${(right / near).toFixed(4)} of ${near} pairs, ` +
        `${found.size - right} below the threshold`,
    );
  }
  db.close();
}

function scaling(news: string[][]): void {
  const long = news.filter((tokens) => tokens.length >= 100).map((tokens) => tokens.slice(0, 200));
  const form = long.find((tokens) => tokens.length === 200)!;
  const kinds: Record<string, (page: number) => string[]> = {
    'different texts': (page) =>
      [0, 1].flatMap((half) =>
        long[(page * (half + 1) + half * Math.floor(page / long.length)) % long.length]!.slice(
          half * 50,
          half * 50 + 50,
        ),
      ),
    identical: () => form,
    'a number differs': (page) => form.with(100, `n${page}`),
    'a word differs, anywhere': (page) => form.with(page % 200, `n${page}`),
    'alike, but under 0.9': (page) => form.map((word, at) => (at < 170 ? word : `${word}${page}`)),
  };
  console.log('Processor time to fingerprint, mark and group 1,000 and 10,000 pages, best of 3');
  for (const [name, make] of Object.entries(kinds)) {
    const [small, large] = [1000, 10_000].map((length) => {
      const texts = Array.from({ length }, (_, page) => make(page));
      return Math.min(...[1, 2, 3].map(() => millisecondsFor(texts)));
    }) as [number, number];
    console.log(
      `  ${name}: ${small.toFixed(0)} ms, ${large.toFixed(0)} ms, ratio ${(large / small).toFixed(1)}`,
    );
  }
}

function millisecondsFor(texts: string[][]): number {
  const start = process.cpuUsage();
  const db = libraryOf(texts.map((tokens) => tokens.join(' ')));
  runAtOnce(regroup(db));
  runAtOnce(duplicateGroups(db, 0.9));
  db.close();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}
