import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { Database, readOnlyUri } from '../../src/store/database.js';
import { writeWhole } from '../../src/store/write-whole.js';
import { readBaseline } from '../../src/terminal/input/baseline.js';
import { folderOf, scratch } from '../support/scratch.js';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return { ...real, renameSync: vi.fn(real.renameSync) };
});

test('a rename that is refused for a moment is retried', () => {
  const dir = folderOf({ 'a.html': 'old' });
  for (const code of ['EPERM', 'EBUSY', 'EACCES']) {
    vi.mocked(fs.renameSync).mockImplementationOnce(() => {
      throw Object.assign(new Error(code), { code });
    });
  }
  writeWhole(join(dir, 'a.html'), dir, (temp) => fs.writeFileSync(temp, 'new'));
  expect(fs.readFileSync(join(dir, 'a.html'), 'utf8')).toBe('new');
  expect(fs.readdirSync(dir)).toEqual(['a.html']);
});

// Here //tmp/x is /tmp/x, so the first folder can play the server.
test.skipIf(process.platform === 'win32')('a database on a share is attached', () => {
  const path = join(scratch(), 'a #1.db');
  const db = new Database(path);
  db.exec('CREATE TABLE t AS SELECT 7');
  const share = pathToFileURL(`\\${path.replaceAll('/', '\\')}`, { windows: true });
  expect(share.host).not.toBe('');
  db.get('ATTACH ? AS shared', readOnlyUri(share));
  expect(db.value('SELECT * FROM shared.t')).toBe(7);
  db.close();
});

test('a baseline with backslashes holds', () => {
  const links = [{ url: 'site\\a\\b.html#x\\y', verdict: 'broken' }];
  const dir = folderOf({ 'old.json': JSON.stringify({ links }) });
  expect(readBaseline(join(dir, 'old.json'))).toContain('site/a/b.html#x\\y');
});
