import { buffer } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import { Bucket } from '../../src/cluster/bucket.js';
import { reply, serve, type Handler } from '../support/server.js';

afterEach(() => void vi.unstubAllEnvs());

const refusal = (status: number, code: string, headers = {}) =>
  reply(status, `<Error><Code>${code}</Code><Message>No</Message></Error>`, headers);
const stored = reply(200, '', { etag: '"1"' });

/** Puts bodies into a store of which only the endpoint is known, and gives its requests. */
async function put(answer: Handler, times = 1) {
  const store = await serve({
    '*': (request, response) => buffer(request).then(() => answer(request, response)),
  });
  const env = {
    AWS_ENDPOINT_URL_S3: store.origin,
    AWS_ACCESS_KEY_ID: 'id',
    AWS_SECRET_ACCESS_KEY: 'key',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    AWS_REGION: '',
    AWS_DEFAULT_REGION: '',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const bucket = new Bucket(() => true);
  for (let n = 0; n < times; n++) await bucket.put('s3://teas', Buffer.from(`${n}`));
  bucket.close();
  return store.requests;
}

test('no region is needed, and no checksum is sent', async () => {
  const [{ headers }] = await put(stored);
  expect(Object.keys(headers).filter((name) => /checksum|trailer/.test(name))).toEqual([]);
});

test("a redirect to the bucket's region is followed", async () => {
  const moved = refusal(301, 'PermanentRedirect', { 'x-amz-bucket-region': 'eu-west-1' });
  const requests = await put((request, response) =>
    (request.headers.authorization?.includes('/eu-west-1/') ? stored : moved)(request, response),
  );
  expect(requests).toHaveLength(2);
});

test('RequestTimeout is tried again, more often than the SDK would', async () => {
  let seen = 0;
  const slow = refusal(400, 'RequestTimeout');
  const answer: Handler = (request, response) =>
    (++seen > 1 && seen < 6 ? slow : stored)(request, response);
  expect(await put(answer, 2)).toHaveLength(6);
});
