// How near the crawl comes to the rate that the network allows.
import { judge } from '../support/judge.js';
import { measure, RXCRAWL } from '../support/measure.js';
import { pageUrl, withSite } from './generated.js';
import { withScratch } from './scratch.js';
import { figure } from './table.js';

const SHAPE = { hosts: 32, pagesPerHost: 200, fanOut: 5, delay: 200, lifetime: 130 };
const CONCURRENCY = 64;

export const latency = (): Promise<unknown> =>
  withScratch((cwd) =>
    withSite(SHAPE, async (site) => {
      const seeds = site.origins.map((origin) => pageUrl(origin));
      const command = [...RXCRAWL, 'crawl', ...seeds, '-c', String(CONCURRENCY)];
      const cost = await measure(command, { cwd, limit: 120 });
      const { pages, firstAt, lastAt } = await site.traffic();
      const expected = SHAPE.hosts * SHAPE.pagesPerHost;
      if (pages !== expected) throw new Error(`the server sent ${pages} pages, not ${expected}`);
      const ideal = (pages * SHAPE.delay) / 1000 / CONCURRENCY;
      const spans = {
        'whole process': cost.seconds,
        'first request to last response': (lastAt - firstAt) / 1000,
      };
      console.log(`\n${figure(pages)} pages, saved; ${figure(ideal)} s at the ideal rate\n`);
      for (const [span, seconds] of Object.entries(spans)) {
        const share = (100 * ideal) / seconds;
        judge(
          share >= 93,
          `${span}: ${figure(seconds, 1)} s, ${figure(share, 1)}% of the ideal rate (target at least 93%)`,
        );
      }
      return { ...cost, pages, ideal, spans };
    }),
  );
