// Times queries on a crawl folder, start-up aside: npx tsx bench/search.ts DIR QUERY…
import { withLibrary } from '../dist/terminal/analysis.js';
import { Terminal } from '../dist/terminal/terminal.js';
import { search } from '../dist/analysis/search/search.js';

const [dir = 'crawl', ...queries] = process.argv.slice(2);
const terminal = new Terminal(process);

for (const query of queries) {
  const times: number[] = [];
  let first = '';
  for (let run = 0; run < 5; run++) {
    // A new connection each time, with the look for pages to analyse, as the command has.
    const start = performance.now();
    first = await withLibrary(dir, terminal, (db) => search(db, query)[0]?.title ?? '-');
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[2] ?? 0;
  console.log(`${median.toFixed(1).padStart(6)} ms  ${query}  →  ${first}`);
}
