// Whether two crawls of a site did the same job.
import type { Hit } from './nginx.js';

export interface Coverage {
  /** Distinct paths answered with 200: HTML, and everything else. */
  readonly pages: readonly string[];
  readonly files: readonly string[];
  readonly requests: number;
}

export function coverageOf(hits: readonly Hit[]): Coverage {
  const paths = (isHtml: boolean): string[] => [
    ...new Set(
      hits.filter((hit) => hit.status === 200 && hit.isHtml === isHtml).map((hit) => hit.path),
    ),
  ];
  return { pages: paths(true), files: paths(false), requests: hits.length };
}

export function differences(expected: readonly string[], found: readonly string[]): string[] {
  const [wanted, got] = [new Set(expected), new Set(found)];
  return [
    ...expected.filter((path) => !got.has(path)).map((path) => `missing ${path}`),
    ...found.filter((path) => !wanted.has(path)).map((path) => `extra ${path}`),
  ].sort();
}
