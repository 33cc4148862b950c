import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { linkReader } from '../../src/web/html/page-links.js';
import { memoryBody } from '../../src/web/http/body.js';
import { scratch } from '../support/scratch.js';

test.skipIf(availableParallelism() < 2)(
  'the second thread writes files and finds links as the first does',
  async () => {
    // The built module, since a worker cannot run TypeScript.
    const built = new URL('../../dist/pipeline/page-thread.js', import.meta.url);
    const thread = new (await import(built.href)).PageThread();
    onTestFinished(() => thread.close());
    const tempDir = scratch();
    const write = (name: string) =>
      thread.write(memoryBody(Buffer.from('龙井')), { path: join(tempDir, name), tempDir });
    // It declines until it has been asked often enough, and has started.
    await lastValueFrom(
      await vi.waitUntil(() => write('a/tea.txt'), { interval: 1, timeout: 60_000 }),
    );
    expect(readFileSync(join(tempDir, 'a/tea.txt'), 'utf8')).toBe('龙井');
    await expect(lastValueFrom(write('a/tea.txt/b'))).rejects.toMatchObject({ name: 'FatalError' });
    expect(readdirSync(tempDir)).toEqual(['a']);

    const options = { assets: true, agent: 'tea' };
    const source = { url: 'https://a.test/', contentType: 'text/html', defaultEncoding: 'UTF-8' };
    // Pages that share links, and have enough between them to fill the table that both sides keep.
    for (const first of [0, 8000, 16_000, 0]) {
      const links = Array.from({ length: 15_000 }, (_, at) => `<a href=/${first + at}>a</a>`);
      const bytes = Buffer.from(`<meta name=tea content=noindex><img src=/x>${links.join('')}`);
      expect(await lastValueFrom(thread.scan(memoryBody(bytes), source, options))).toEqual(
        linkReader(options)({ ...source, bytes }),
      );
    }
    thread.close();
    expect(write('late.txt')).toBeUndefined();
  },
);
