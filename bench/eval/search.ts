import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { searchIndex, type SearchIndex } from 'rxcrawl';
import { groupBy } from '../../src/group-by.js';
import { served } from '../speed/nginx.js';
import { withScratch } from '../speed/scratch.js';

/** The manuals' own indexes, which the queries come from, would give the answers away. `_sources` repeats the pages. */
const INDEX_PAGES = 'genindex|bookindex|py-modindex|_sources';

const rxcrawl = (...args: string[]): Promise<unknown> =>
  promisify(execFile)(process.execPath, ['dist/cli.js', ...args], { maxBuffer: Infinity });

/** For each site that is there, the figures of SITE.jsonl and SITE-questions.jsonl, with near matches. */
export async function evalSearch(dataDir: string): Promise<void> {
  const files = readdirSync(join(dataDir, 'search'));
  for (const [name, sets] of groupBy(files, (file) => file.replace(/(-questions)?\.jsonl$/, ''))) {
    const site = join(process.env.SITES ?? join(dataDir, 'sites'), name);
    if (!existsSync(site)) {
      console.log(`  ${name.padEnd(8)} not measured: ${site} is missing (SITES names the folder)`);
      continue;
    }
    await withScratch(async (dir) => {
      await served(site, 300, (origin) =>
        rxcrawl('crawl', origin, '-o', dir, '--exclude', INDEX_PAGES),
      );
      await rxcrawl('search', 'analyse', '-o', dir);
      const index = searchIndex(join(dir, 'library.db'));
      for (const file of sets) {
        const ranks = ranksOf(index, join(dataDir, 'search', file));
        const mean = (score: (rank: number) => number): string =>
          (ranks.reduce((sum, rank) => sum + score(rank), 0) / ranks.length).toFixed(3);
        console.log(
          `  ${file.replace('.jsonl', '').padEnd(18)} MRR@10 ${mean((rank) => 1 / rank)}, in the first three ${mean((rank) => Number(rank <= 3))}, on ${ranks.length} queries`,
        );
      }
      index.close();
    });
  }
}

/** The rank of the first right page for each query of a file; Infinity if none is among the hits. */
function ranksOf(index: SearchIndex, file: string): number[] {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  return lines.map((line) => {
    const { query, pages } = JSON.parse(line) as { query: string; pages: string[] };
    const paths = index.search(query).map(({ url }) => new URL(url).pathname.slice(1));
    return 1 + paths.findIndex((path) => pages.includes(path)) || Infinity;
  });
}
