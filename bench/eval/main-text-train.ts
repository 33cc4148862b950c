// Fits the main-text model and prints its cross-validated scores:
//   npx tsx bench/eval/main-text-train.ts DATA_DIR [--write]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { Page } from '../../src/text/main-text/measure.js';
import { outlineOf } from '../../src/text/main-text/outline.js';
import { firstColumns, pageOf, secondColumns } from '../../src/text/main-text/select.js';
import { settle } from '../../src/text/main-text/settle.js';
import { predict, type Tree } from '../../src/text/main-text/trees.js';
import { boost, type Example, type Settings } from './main-text-boost.js';
import { labelsFor } from './main-text-labels.js';
import { f1, readSet, SETS, type SetName } from './main-text-metrics.js';

const FOLDS = 4;
const FIRST: Settings = { trees: 100, depth: 4, rate: 0.18 };
const SECOND: Settings = { trees: 60, depth: 4, rate: 0.12 };
// The small sets would be drowned out by the large one.
const SET_WEIGHT = { articles: 2, chinese: 2, mixed: 1 } as const;

interface Labelled extends Example {
  readonly set: SetName;
  readonly fold: number;
  readonly page: Page;
  readonly wanted: string;
}

function labelled(dataDir: string, set: SetName): Labelled[] {
  return readSet(dataDir, set).map(({ html, text }, index) => {
    const page = pageOf(outlineOf(html));
    const { labels, weights } = labelsFor(page.blocks, text);
    // A page whose wanted text is not in its markup would teach that content is to be dropped.
    const scale = labels.some((label) => label > 0.5) ? SET_WEIGHT[set] : 0;
    const scaled = weights.map((weight) => weight * scale);
    const columns = firstColumns(page);
    return { set, fold: index % FOLDS, page, wanted: text, columns, labels, weights: scaled };
  });
}

/** Each page's chances, from trees that were fitted without its fold. */
function outOfFold(examples: readonly Labelled[], settings: Settings): Float64Array[] {
  const models = Array.from({ length: FOLDS }, (_, held) =>
    boost(
      examples.filter(({ fold }) => fold !== held),
      settings,
    ),
  );
  return examples.map(({ fold, columns, labels }) =>
    predict(models[fold]!, columns, labels.length),
  );
}

function modelSource(first: readonly Tree[], second: readonly Tree[]): string {
  const lines = (trees: readonly Tree[]): string =>
    trees.map((tree) => `    ${JSON.stringify(tree).replaceAll(',', ', ')},`).join('\n');
  return `// Written by bench/eval/main-text-train.ts, a tree a line. Fitted on pages labelled by Zyte's
// article-extraction-benchmark (MIT), opendatalab/magic-html (Apache-2.0) and WCXB by Murrough Foley
// (CC-BY-4.0).
import type { Model } from './trees.js';

// prettier-ignore
export const MODEL: Model = {
  first: [\n${lines(first)}\n  ],
  second: [\n${lines(second)}\n  ],
};
`;
}

const { values, positionals } = parseArgs({
  options: { write: { type: 'boolean' } },
  allowPositionals: true,
});
const [dataDir] = positionals;
if (!dataDir) throw new Error('Usage: main-text-train.ts DATA_DIR [--write]');

const examples = SETS.flatMap((set) => labelled(dataDir, set));
// The second pass learns from chances as rough as those that it will get on new pages.
const rough = outOfFold(examples, FIRST);
const stacked = examples.map((example, index) => ({
  ...example,
  columns: secondColumns(example.page, example.columns, rough[index]!),
}));
if (values.write) {
  const path = new URL('../../src/text/main-text/model.ts', import.meta.url);
  writeFileSync(path, modelSource(boost(examples, FIRST), boost(stacked, SECOND)));
}

const chances = outOfFold(stacked, SECOND);
const results = stacked.map(({ set, page, wanted }, index) => {
  const found = settle(page, chances[index]!).map((block) => block.text);
  return { set, wanted, found: found.join('\n') };
});
for (const set of SETS) {
  const score = f1(
    set,
    results.filter((result) => result.set === set),
  );
  console.log(`${set.padEnd(8)} F1 ${score.toFixed(3)} out of fold (${FOLDS} folds)`);
}
