import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { compare } from '../../src/recrawl/compare.js';
import { memoryBody, spooledBody } from '../../src/web/http/body.js';
import { scratch } from '../support/scratch.js';

const bytesEnding = (last: string): Buffer =>
  Buffer.concat([Buffer.alloc(3_000_000), Buffer.from(last)]);
const sourceOf = (body) => ({ headers: {}, contentType: 'application/zip', body });

function onDisk(last: string) {
  const path = join(scratch(), 'body');
  writeFileSync(path, bytesEnding(last));
  return sourceOf({
    ...spooledBody(path, 3_000_001),
    bytes: () => expect.unreachable('read whole'),
  });
}

test('files on disk are compared to their last byte, and never read whole', async () => {
  const compared = (page, previous) => firstValueFrom(compare(page, previous, 'UTF-8'));
  const previous = { ...onDisk('a'), keep: () => {} };
  expect(await compared(onDisk('a'), previous)).toEqual({ isSame: true });
  const { version } = await compared(sourceOf(memoryBody(bytesEnding('b'))), undefined);
  expect(await compared(onDisk('b'), previous)).toEqual({ isSame: false, version });
});
