// Fits the main-text model and prints its cross-validated scores:
//   npx tsx bench/eval/main-text-train.ts DATA_DIR [--write]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { Measurements } from '../../src/text/main-text/measure.js';
import { outlineOf } from '../../src/text/main-text/outline.js';
import { columnsOf, measurementsOf } from '../../src/text/main-text/select.js';
import { chooseBlocks } from '../../src/text/main-text/choose.js';
import { predict, type Tree } from '../../src/text/main-text/decision-trees.js';
import { boost, type Example, type Settings } from './main-text-boost.js';
import { labelsFor } from './main-text-labels.js';
import { f1, readSet, SETS, type SetName } from './main-text-metrics.js';

const FOLDS = 4;
const SETTINGS: Settings = { trees: 180, depth: 5, rate: 0.11 };
// The small sets would be drowned out by the large one.
const SET_WEIGHT = { articles: 2, chinese: 2, mixed: 1 } as const;

interface Labelled extends Example {
  readonly set: SetName;
  readonly fold: number;
  readonly page: Measurements;
  readonly wanted: string;
}

function labelled(dataDir: string, set: SetName): Labelled[] {
  return readSet(dataDir, set).map(({ html, text }, index) => {
    const page = measurementsOf(outlineOf(html));
    const { labels, weights } = labelsFor(page.blocks, text);
    // A page whose wanted text is not in its markup would teach that content is to be dropped.
    const scale = labels.some((label) => label > 0.5) ? SET_WEIGHT[set] : 0;
    const scaled = weights.map((weight) => weight * scale);
    const columns = columnsOf(page);
    return { set, fold: index % FOLDS, page, wanted: text, columns, labels, weights: scaled };
  });
}

/** Each page's chances, from trees that were fitted without its fold. */
function outOfFold(examples: readonly Labelled[]): Float64Array[] {
  const models = Array.from({ length: FOLDS }, (_, held) =>
    boost(
      examples.filter(({ fold }) => fold !== held),
      SETTINGS,
    ),
  );
  return examples.map(({ fold, columns, labels }) =>
    predict(models[fold]!, columns, labels.length),
  );
}

const ABOUT =
  "Written by bench/eval/main-text-train.ts, a tree a line. Fitted on pages labelled by Zyte's " +
  'article-extraction-benchmark (MIT), opendatalab/magic-html (Apache-2.0) and WCXB by Murrough ' +
  'Foley (CC-BY-4.0).';

function modelJson(trees: readonly Tree[]): string {
  const lines = trees.map((tree) => JSON.stringify(tree).replaceAll(',', ', '));
  return `{\n"about": ${JSON.stringify(ABOUT)},\n"trees": [\n${lines.join(',\n')}\n]}\n`;
}

const { values, positionals } = parseArgs({
  options: { write: { type: 'boolean' } },
  allowPositionals: true,
});
const [dataDir] = positionals;
if (!dataDir) throw new Error('Usage: main-text-train.ts DATA_DIR [--write]');

const examples = SETS.flatMap((set) => labelled(dataDir, set));
if (values.write) {
  const path = new URL('../../src/text/main-text/model.json', import.meta.url);
  writeFileSync(path, modelJson(boost(examples, SETTINGS)));
}

const chances = outOfFold(examples);
const results = examples.map(({ set, page, wanted }, index) => {
  const found = chooseBlocks(page, () => chances[index]!).map((block) => block.text);
  return { set, wanted, found: found.join('\n') };
});
for (const set of SETS) {
  const score = f1(
    set,
    results.filter((result) => result.set === set),
  );
  console.log(`${set.padEnd(8)} F1 ${score.toFixed(3)} out of fold (${FOLDS} folds)`);
}

const answerable = results.filter(({ set, wanted }) => set === 'mixed' && wanted.trim() !== '');
const score = f1('mixed', answerable).toFixed(3);
console.log(
  `mixed    F1 ${score} on the ${answerable.length} pages whose wanted text is not empty`,
);
