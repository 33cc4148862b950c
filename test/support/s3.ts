import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './postgres.js';
import { findProgram, runServer, untilUp } from './program.js';

export const findSeaweed = () => findProgram('weed');

/** SeaweedFS on loopback, with one bucket, and the variables with which a client asks no other host. */
export async function startS3(Bucket: string) {
  const home = mkdtempSync(join(tmpdir(), 'rxcrawl-s3-'));
  const [accessKey, secretKey] = [0, 1].map(() => randomBytes(12).toString('hex'));
  const user = { name: 'test', credentials: [{ accessKey, secretKey }], actions: ['Admin'] };
  writeFileSync(join(home, 's3.json'), JSON.stringify({ identities: [user] }));
  const ports = new Set<number>();
  while (ports.size < 8) ports.add(await freePort());
  const portFlags = ['s3', 'master', 'volume', 'filer']
    .flatMap((part) => [`${part}.port`, `${part}.port.grpc`])
    .map((flag, n) => `-${flag}=${[...ports][n]}`);
  const flags = `server -dir=. -ip=127.0.0.1 -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=64
    -volume.minFreeSpace=0 -s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock`;
  const end = runServer([findSeaweed()!, ...flags.split(/\s+/), ...portFlags], { cwd: home });

  const endpoint = `http://127.0.0.1:${[...ports][0]}`;
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: secretKey,
    AWS_SESSION_TOKEN: '',
    AWS_PROFILE: '',
    AWS_CONFIG_FILE: join(home, 'none'),
    AWS_SHARED_CREDENTIALS_FILE: join(home, 'none'),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  Object.assign(process.env, env);
  const { S3 } = await import('@aws-sdk/client-s3');
  const client = new S3({ endpoint, forcePathStyle: true });
  await untilUp(() => client.createBucket({ Bucket }));
  await untilUp(() => client.putObject({ Bucket, Key: 'ready', Body: 'yes' }));
  const stop = async () => {
    client.destroy();
    await end();
    rmSync(home, { recursive: true, force: true });
  };
  return { env, client, stop };
}
