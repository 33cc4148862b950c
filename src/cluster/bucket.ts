import { createHash } from 'node:crypto';
import type * as S3 from '@aws-sdk/client-s3';
import { codeOf, FatalError, UsageError } from '../errors.js';
import { optionalPeer } from '../optional-peer.js';
import { causeWithout, retryWhile } from './failures.js';

const INSTALL =
  'bodies in S3 need one more package. Install it beside rxcrawl: npm install @aws-sdk/client-s3@3.1194';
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

const nameOf = (gzip: Uint8Array): string =>
  `${createHash('sha256').update(gzip).digest('hex')}.gz`;

/** Gzipped bodies in S3, or in any server that speaks its protocol. */
export class Bucket {
  private client: S3.S3 | undefined;
  /** Until a request has succeeded, a failure is more likely a wrong setting than an outage. */
  private hasWorked = false;

  /** @param keepsTrying Whether to wait for a server that has gone away. */
  constructor(private readonly keepsTrying: () => boolean) {}

  async open(): Promise<S3.S3> {
    const sdk = await optionalPeer<typeof S3>('@aws-sdk/client-s3', INSTALL);
    const { env } = process;
    const isOwnServer = !!(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL);
    return (this.client ??= new sdk.S3({
      region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (isOwnServer ? 'us-east-1' : undefined),
      forcePathStyle: isOwnServer,
      followRegionRedirects: true,
      // Many compatible stores refuse the checksums that the SDK adds by default. An object's name is its own.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    }));
  }

  /** Named after its content, so a worker that has lost its host cannot overwrite another's body. */
  put(under: string, gzip: Buffer): Promise<string> {
    const url = `${bucketUrl(under)}/${nameOf(gzip)}`;
    return this.use(url, async (s3, place) => {
      if ((await s3.putObject({ ...place, Body: gzip })).ETag) return url;
      throw new Error('the answer has no ETag, so the endpoint is not an S3 server');
    });
  }

  get(url: string): Promise<Uint8Array> {
    return this.use(url, async (s3, place) => {
      const gzip = await (await s3.getObject(place)).Body!.transformToByteArray();
      if (url.endsWith(nameOf(gzip))) return gzip;
      throw new Error('the object is not the body that was stored there');
    });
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
    try {
      const result = await retryWhile(
        () => request(s3, { Bucket: name, Key: key }),
        (error) => this.hasWorked && isOutage(error) && this.keepsTrying(),
      );
      this.hasWorked = true;
      return result;
    } catch (error) {
      const secrets = SECRETS.map((variable) => process.env[variable]);
      throw new FatalError(`cannot use S3 at ${url}: ${causeWithout(secrets, error)}`);
    }
  }
}

/** A connection or the server has failed, and not the keys or the settings. */
function isOutage(error: unknown): boolean {
  const { name, $metadata } = error as Partial<S3.S3ServiceException>;
  const status = $metadata?.httpStatusCode ?? 0;
  return (
    status >= 500 ||
    status === 429 ||
    name === 'TimeoutError' ||
    name === 'RequestTimeout' ||
    /^E[A-Z_]+$/.test(codeOf(error) ?? '')
  );
}
