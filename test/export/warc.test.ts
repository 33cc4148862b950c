import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { Database } from '../../src/store/database.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve } from '../support/server.js';

const sha256 = (bytes: Uint8Array) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

test('a reader gets back every body, under headers that match it', async () => {
  const bodies: Record<string, Buffer> = {
    '/': Buffer.from(links('packed', 'empty', 'large', 'old', 'hostile', 'lost.png', 'gone')),
    '/packed': Buffer.from('café '.repeat(999)),
    '/empty': Buffer.alloc(0),
    '/large': randomBytes(6_000_000),
    '/old': Buffer.alloc(0),
    '/hostile': Buffer.from('\r\n\r\nWARC/1.1\r\n\r\n'),
  };
  const { origin } = await serve({
    '/': file('text/html', bodies['/']),
    '/packed': reply(200, gzipSync(bodies['/packed']), {
      'content-encoding': 'gzip',
      'content-md5': 'of the packed bytes',
      'x-name': Buffer.from('é').toString('latin1'),
    }),
    '/empty': file('text/plain', ''),
    '/large': file('application/octet-stream', bodies['/large']),
    '/old': redirect('/empty', 301),
    '/hostile': file('text/plain', bodies['/hostile']),
    '/lost.png': file('image/png', 'x'),
  });
  const cwd = scratch();
  await rxcrawl(['crawl', `${origin}/`], { cwd });
  rmSync(join(cwd, `crawl/pages/127.0.0.1+${new URL(origin).port}/lost.png`));
  const db = new Database(join(cwd, 'crawl/crawl.db'));
  db.stage(
    `UPDATE responses SET status_text = ?, headers = ?
      WHERE id = (SELECT id FROM urls WHERE url LIKE '%hostile')`,
    'OK\r\n\r\nx',
    JSON.stringify({ a: 'b\r\n\r\nWARC/1.1', 'c\r\n\r\nd': 'e' }),
  );
  db.commit();
  db.close();

  const ran = await rxcrawl(['export', '--format', 'warc', '--to', 'a.warc.gz'], { cwd });
  expect(ran.stderr).toMatch(/lost\.png is missing\nWrote 6 pages/);

  const path = join(cwd, 'a.warc.gz');
  const parser = new WARCParser(createReadStream(path));
  const heads: Record<string, Record<string, string>> = {};
  const offsets: number[] = [];
  for await (const record of parser) {
    offsets.push(parser.offset);
    expect(record.warcHeaders.statusline).toBe('WARC/1.1');
    expect(record.warcType).toBe(offsets.length === 1 ? 'warcinfo' : 'response');
    const body = await record.readFully();
    if (record.warcType === 'warcinfo') continue;
    const name = record.warcTargetURI!.slice(origin.length);
    expect(bodies[name].equals(body), name).toBe(true);
    expect(record.warcPayloadDigest).toBe(sha256(bodies[name]));
    heads[name] = Object.fromEntries(record.httpHeaders!.headers);
    expect(heads[name]['content-length']).toBe(String(body.length));
    expect(Object.keys(heads[name]).join()).not.toMatch(/encoding|md5/);
  }
  expect(Object.keys(heads)).toEqual(Object.keys(bodies));
  expect(heads['/old'].location).toBe('/empty');
  expect(heads['/hostile']).toEqual({ a: 'b    WARC/1.1', 'content-length': '16' });

  // Each record is a gzip member of its own.
  const whole = readFileSync(path);
  const members = offsets.map((start, at) => gunzipSync(whole.subarray(start, offsets[at + 1])));
  for (const member of members.slice(1)) {
    const block = member.subarray(member.indexOf('\r\n\r\n') + 4, -4);
    expect(member.toString('latin1', 0, 999)).toContain(`WARC-Block-Digest: ${sha256(block)}`);
  }
  expect(members[2].toString()).toContain('x-name: é\r\n');
});

test('it is not written to a terminal', async () => {
  const { stderr } = await rxcrawl(['export', '--format', 'warc'], { tty: { isTTY: true } });
  expect(stderr).toMatch(/binary: name it with --to/);
});
