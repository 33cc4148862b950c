import { afterEach, expect, test, vi } from 'vitest';
import { Background } from '../../src/serve/background.js';
import { Threads } from '../../src/threads.js';

afterEach(() => vi.restoreAllMocks());

test('the wait for the analysis does not lengthen the rest after an audit', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const run = vi.spyOn(Threads.prototype, 'run').mockResolvedValue('done');
  const audits = () => run.mock.calls.filter(([job]) => job === 'audit').length;
  const location = { path: 'library.db', crawl: 'crawl.db' };
  const background = new Background('crawl', location, location, () => {});

  background.analysis = { pending: 1, categories: [] };
  background.auditAt('1');
  expect(audits()).toBe(0);
  now.mockReturnValue(60_000);
  background.analysis = { pending: 0, categories: [] };
  await expect.poll(() => background.auditAt('1').isCurrent).toBe(true);

  background.auditAt('2');
  expect(audits()).toBe(2);
  await background.close();
});
