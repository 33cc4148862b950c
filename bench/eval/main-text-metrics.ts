import { join } from 'node:path';
import { readJsonl } from './data.js';

export const SETS = ['articles', 'chinese', 'mixed'] as const;
export type SetName = (typeof SETS)[number];

export interface Sample {
  readonly id: string;
  readonly html: string;
  readonly text: string;
}

export const readSet = (dataDir: string, set: SetName): Sample[] =>
  readJsonl<Sample>(join(dataDir, 'main-text', `${set}.jsonl.gz`));

/** The benchmarks' token: one Han character, or a run of other letters, digits and underscores. */
export const words = (text: string): string[] =>
  text.match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}_])+/gu) ?? [];

export function shingles(tokens: readonly string[], size: number): string[] {
  const length = tokens.length === 0 ? 0 : Math.max(1, tokens.length - size + 1);
  return Array.from({ length }, (_, at) => tokens.slice(at, at + size).join(' '));
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
const harmonic = (a: number, b: number): number => (a + b > 0 ? (2 * a * b) / (a + b) : 0);

/** Precision and recall of two multisets; NaN where there is nothing to divide by. */
function overlap(found: readonly string[], wanted: readonly string[]): [number, number] {
  const left = new Map<string, number>();
  for (const item of wanted) left.set(item, (left.get(item) ?? 0) + 1);
  let shared = 0;
  for (const item of found) {
    const count = left.get(item) ?? 0;
    if (count > 0) shared++;
    left.set(item, count - 1);
  }
  return [shared / found.length, shared / wanted.length];
}

/** Word F1 for the mixed set and shingle F1 for the others, as their sources define them. */
export function f1(set: SetName, pages: readonly { found: string; wanted: string }[]): number {
  const units = (text: string): string[] =>
    set === 'mixed' ? words(text.toLowerCase()) : shingles(words(text), 4);
  const scores = pages.map(({ found, wanted }) => overlap(units(found), units(wanted)));
  if (set === 'mixed') return mean(scores.map((score) => harmonic(...score)));
  const meanOf = (side: 0 | 1): number =>
    mean(scores.map((score) => score[side]).filter((value) => !Number.isNaN(value)));
  return harmonic(meanOf(0), meanOf(1));
}
