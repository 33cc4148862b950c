import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { searchIndex } from 'rxcrawl';
import { served } from '../speed/nginx.js';
import { withScratch } from '../speed/scratch.js';

/** The manuals' own indexes, which the queries come from, would give the answers away. */
const INDEX_PAGES = 'genindex|bookindex|py-modindex';

const rxcrawl = (...args: string[]): Promise<unknown> =>
  promisify(execFile)(process.execPath, ['dist/cli.js', ...args], { maxBuffer: Infinity });

/** MRR@10 with near matches, for each file of queries whose site is there. */
export async function evalSearch(dataDir: string): Promise<void> {
  for (const file of readdirSync(join(dataDir, 'search'))) {
    const name = file.replace('.jsonl', '');
    const site = join(process.env.SITES ?? join(dataDir, 'sites'), name);
    if (!existsSync(site)) {
      console.log(`  ${name.padEnd(8)} not measured: ${site} is missing (SITES names the folder)`);
      continue;
    }
    const lines = readFileSync(join(dataDir, 'search', file), 'utf8')
      .trim()
      .split('\n');
    const queries = lines.map((line) => JSON.parse(line) as { query: string; pages: string[] });
    await withScratch(async (dir) => {
      await served(site, 300, (origin) =>
        rxcrawl('crawl', origin, '-o', dir, '--exclude', INDEX_PAGES),
      );
      await rxcrawl('search', 'analyse', '-o', dir);
      const index = searchIndex(join(dir, 'library.db'));
      let sum = 0;
      for (const { query, pages } of queries) {
        const paths = index.search(query).map(({ url }) => new URL(url).pathname.slice(1));
        const rank = 1 + paths.findIndex((path) => pages.includes(path));
        if (rank > 0) sum += 1 / rank;
      }
      index.close();
      console.log(
        `  ${name.padEnd(8)} MRR@10 ${(sum / queries.length).toFixed(3)} on ${queries.length} queries`,
      );
    });
  }
}
