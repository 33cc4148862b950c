import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import { mainText } from '../../src/text/main-text/index.js';
import { f1, readSet, SETS } from './main-text-metrics.js';

function timed<T>(run: () => T): [result: T, ms: number] {
  const start = performance.now();
  return [run(), performance.now() - start];
}

function readability(html: string): string {
  try {
    return new Readability(parseHTML(html).document).parse()?.textContent ?? '';
  } catch {
    // A page that it cannot read counts as an empty output.
    return '';
  }
}

/** Prints each set's F1 and time a page, beside Readability's. The two take turns, page by page. */
export async function evalMainText(dataDir: string): Promise<void> {
  console.log('Main text. The model was fitted on these sets: for out-of-fold figures, run');
  console.log('bench/eval/main-text-train.ts.');
  for (const set of SETS) {
    const runs = readSet(dataDir, set).map(({ html, text }) => ({
      wanted: text,
      ours: timed(() => mainText(html).text),
      theirs: timed(() => readability(html)),
    }));
    const ms = (side: 'ours' | 'theirs'): number =>
      runs.reduce((sum, run) => sum + run[side][1], 0) / runs.length;
    const figures = (side: 'ours' | 'theirs'): string => {
      const pages = runs.map((run) => ({ found: run[side][0], wanted: run.wanted }));
      return `F1 ${f1(set, pages).toFixed(3)}, ${ms(side).toFixed(1)} ms a page`;
    };
    const ratio = (ms('ours') / ms('theirs')).toFixed(2);
    console.log(
      `  ${set.padEnd(8)} ${figures('ours')}; Readability ${figures('theirs')}; time ratio ${ratio}`,
    );
  }
}
