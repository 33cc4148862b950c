import { createHash } from 'node:crypto';
import type * as S3 from '@aws-sdk/client-s3';
import { codeOf, FatalError, messageOf, UsageError } from '../errors.js';
import { optionalPeer } from '../optional-peer.js';
import { retryTransient } from './database/retry-transient.js';

const INSTALL = 'bodies in S3 need one more package. Run "npm install @aws-sdk/client-s3"';
const S3_URL = /^s3:\/\/([a-z\d][\w.-]*)(?:\/([^\p{Cc}\p{Cs}]*))?$/iu;
const SECRETS = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];

/** Without a slash at its end. The message leaves the text out, since it may hold a key. */
export function bucketUrl(text: string): string {
  const url = text.trim().replace(/\/+$/, '');
  if (S3_URL.test(url) && !url.includes('?')) return url;
  throw new UsageError(
    'write the place for bodies as s3://BUCKET/PREFIX. Endpoint and keys come from the AWS variables',
  );
}

type Place = Record<'Bucket' | 'Key', string>;

/** Gzipped bodies in S3, or in any server that speaks its protocol. */
export class Bucket {
  private client: S3.S3 | undefined;

  /** @param goesOn Whether to keep trying while the server is away. */
  constructor(private readonly goesOn: () => boolean) {}

  async open(): Promise<S3.S3> {
    const sdk = await optionalPeer<typeof S3>('@aws-sdk/client-s3', INSTALL);
    const { env } = process;
    const isOwnServer = !!(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL);
    return (this.client ??= new sdk.S3({
      region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (isOwnServer ? 'us-east-1' : undefined),
      forcePathStyle: isOwnServer,
      requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    }));
  }

  /** Named after its content, so a worker that has lost its host cannot overwrite another's body. */
  async put(under: string, gzip: Buffer): Promise<string> {
    const url = `${bucketUrl(under)}/${createHash('sha256').update(gzip).digest('hex')}.gz`;
    await this.use(url, (s3, place) => s3.putObject({ ...place, Body: gzip }));
    return url;
  }

  get(url: string): Promise<Uint8Array> {
    return this.use(url, async (s3, place) =>
      (await s3.getObject(place)).Body!.transformToByteArray(),
    );
  }

  close(): void {
    this.client?.destroy();
  }

  private async use<Result>(
    url: string,
    request: (s3: S3.S3, place: Place) => Promise<Result>,
  ): Promise<Result> {
    const s3 = this.client ?? (await this.open());
    const [, name = '', key = ''] = S3_URL.exec(url) ?? [];
    const fail = (error: unknown): never => {
      if (error instanceof FatalError) throw error;
      const cause = SECRETS.reduce(
        (text, secret) => text.replaceAll(process.env[secret] || '***', '***'),
        messageOf(error) || (codeOf(error) ?? 'no answer'),
      );
      throw new FatalError(`cannot use S3 at ${url}: ${cause}`);
    };
    const attempt = (): Promise<Result> =>
      request(s3, { Bucket: name, Key: key }).catch((error: unknown) => {
        if (mayPass(error)) throw error;
        return fail(error);
      });
    return retryTransient(attempt, this.goesOn).catch(fail);
  }
}

/** A connection or the server has failed, and not the keys or the settings. */
function mayPass(error: unknown): boolean {
  const { name, $metadata } = error as Partial<S3.S3ServiceException>;
  const status = $metadata?.httpStatusCode ?? 0;
  return (
    status >= 500 ||
    status === 429 ||
    name === 'TimeoutError' ||
    /^E[A-Z_]+$/.test(codeOf(error) ?? '')
  );
}
