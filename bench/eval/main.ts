// Prints the text figures that the docs hold: npm run eval -- DATA [main-text|whole-pages|search|duplicates|categories]…
import { evalCategories } from './categories.js';
import { evalDuplicates } from './duplicates.js';
import { evalWholePages } from './main-text-whole.js';
import { evalMainText } from './main-text.js';
import { evalSearch } from './search.js';

const PARTS = {
  'main-text': evalMainText,
  'whole-pages': evalWholePages,
  search: evalSearch,
  duplicates: evalDuplicates,
  categories: evalCategories,
};

const [dataDir, ...chosen] = process.argv.slice(2);
if (!dataDir || chosen.some((name) => !(name in PARTS))) {
  console.error(`usage: npm run eval -- DATA [${Object.keys(PARTS).join('|')}]…`);
  process.exitCode = 2;
} else {
  for (const [name, evaluate] of Object.entries(PARTS)) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    console.log(`\n# ${name}\n`);
    await evaluate(dataDir);
  }
}
