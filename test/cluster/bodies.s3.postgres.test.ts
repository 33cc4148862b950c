import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { clusterStatusOf } from '../../src/cluster/status.js';
import { rxcrawl, start } from '../support/cli.js';
import { contentsOf } from '../support/cluster-chaos.js';
import { findPostgres } from '../support/postgres.js';
import { newDatabase } from '../support/shared.js';
import { listen } from '../support/raw-server.js';
import { startS3 } from '../support/s3.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve } from '../support/server.js';

const database = await newDatabase();
let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => void (s3 = await startS3('pages')));
afterAll(() => s3.stop());

const at = (name: string) => ['--cluster', database, '--name', name];
const run = (args: string[], env = {}) => rxcrawl(args, { env: { ...s3.env, ...env } });
const savedIn = async (name: string) => (await clusterStatusOf({ url: database, name })).saved;
const keysUnder = async (Prefix: string) =>
  (await s3.client.listObjectsV2({ Bucket: 'pages', Prefix })).Contents ?? [];

// First, as SeaweedFS 4.18 takes no object until 15 s after its start, and most of this needs none.
test('wrong keys and a wrong place are refused, with no key shown and no page lost', async () => {
  const site = await serve({ '*': 'Hello' });
  const dead = await listen(createServer((socket) => socket.destroy()));
  const args = ['crawl', site.origin, ...at('wrong'), '--bodies'];
  const via = (name: string, endpoint: string) =>
    run(['crawl', site.origin, ...at(name), '--bodies', 's3://pages'], {
      AWS_ENDPOINT_URL_S3: endpoint,
    });
  const ends = await Promise.all([
    run([...args, 's3://pages'], { AWS_SECRET_ACCESS_KEY: 'hush1' }),
    run([...args, 's3://me:hush2@pages/x']),
    run(['crawl', site.origin, '--bodies', 's3://pages']),
    via('dead', `http://127.0.0.1:${dead.port}`),
    via('web', site.origin),
  ]);
  expect(ends).toMatchObject([
    { code: 3, stderr: expect.stringMatching(/cannot use S3 at s3:\/\/pages\/.*signature/) },
    { code: 2, stderr: expect.stringContaining('s3://BUCKET/PREFIX') },
    { code: 2, stderr: expect.stringContaining('needs --cluster') },
    { code: 3, stderr: expect.stringContaining('cannot use S3 at') },
    { code: 3, stderr: expect.stringContaining('not an S3 server') },
  ]);
  expect(JSON.stringify(ends)).not.toMatch(/hush/);
  expect((await run([...args, 's3://pages'])).code).toBe(0);
  expect(await savedIn('wrong')).toBe(1);
});

test('bodies go to the bucket, for a joiner too, and a pull reads them from either place', async () => {
  const site = await serve({
    '/': links('/a', '/large.bin', '/empty'),
    '/a': '茶',
    '/large.bin': file('application/octet-stream', randomBytes(5 * 2 ** 20)),
    '/empty': file('text/plain', ''),
  });
  const [pulled, alone] = [scratch(), scratch()];
  const ends = [
    await run(['crawl', site.origin, ...at('all'), '--max-pages', '1']),
    await run(['crawl', ...at('all'), '--max-pages', '2', '--bodies', 's3://pages/茶 1/']),
    await run(['crawl', ...at('all'), '--max-pages', '9']),
    ...(await Promise.all([
      run(['pull', ...at('all'), '-o', pulled]),
      run(['crawl', site.origin, '-o', alone]),
    ])),
  ];
  expect(ends.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect(await keysUnder('茶 1/')).toHaveLength(3);
  expect(contentsOf(pulled).join('\n') === contentsOf(alone).join('\n')).toBe(true);

  const dump = execFileSync(join(findPostgres()!, 'pg_dump'), [database]);
  expect(dump.length).toBeLessThan(2 ** 20);
  const everything = [JSON.stringify(ends), dump, readFileSync(join(pulled, 'crawl.db'))].join();
  expect(everything).not.toContain(s3.env.AWS_ACCESS_KEY_ID);
  expect(everything).not.toContain(s3.env.AWS_SECRET_ACCESS_KEY);

  const [{ Key }] = await keysUnder('茶 1/');
  await s3.client.putObject({ Bucket: 'pages', Key, Body: gzipSync('forged') });
  const changed = await run(['pull', ...at('all'), '-o', scratch()]);
  expect(changed).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`${Key}: the object is not`),
  });
  await s3.client.deleteObject({ Bucket: 'pages', Key });
  const lacking = await run(['pull', ...at('all'), '-o', scratch()]);
  expect(lacking).toMatchObject({ code: 3, stderr: expect.stringContaining(`s3://pages/${Key}`) });
});

test('no outcome is committed while the server is away, and all are once it is back', async () => {
  let [refused, isAway] = [0, false];
  const sockets: Socket[] = [];
  const { port } = await listen(
    createServer((near) => {
      sockets.push(near.on('error', () => {}));
      if (isAway) return void (refused++, near.destroy());
      const far = connect(Number(new URL(s3.env.AWS_ENDPOINT_URL).port), '127.0.0.1');
      near.pipe(far.on('error', () => {})).pipe(near);
    }),
  );
  const site = await serve({
    '/': links('/a'),
    '/a': (request, response) => {
      isAway = true;
      for (const socket of sockets) socket.destroy();
      return reply(200, 'a')(request, response);
    },
  });
  const env = { ...s3.env, AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${port}` };
  const worker = start(['crawl', site.origin, ...at('away'), '--bodies', 's3://pages/away'], {
    env,
  });
  await vi.waitFor(() => expect(refused).toBeGreaterThan(4), 30_000);
  expect(await savedIn('away')).toBe(1);
  isAway = false;
  expect((await worker.done).code).toBe(0);
  expect(await keysUnder('away/')).toHaveLength(2);
  expect(site.paths()).toEqual(['/', '/a']);
});
