/** What would mend an error. It is data, since only the command line knows its flags. */
export type Remedy =
  | 'timeout'
  | 'maxSize'
  | 'insecure'
  | 'proxyLogin'
  | 'ignoreRobots'
  | 'fewerFiles'
  | 'chromium'
  | 'noSandbox'
  | 'shellSandbox'
  | 'noRender'
  | 'render'
  | 'keepRendering'
  | 'browserSession'
  | 'credentials'
  | 'startCrawl'
  | 'emptyFolder'
  | 'wholeCrawl'
  | 'savePages'
  | 'recrawlAll'
  | 'assets'
  | 'sitemap'
  | 'earlierCrawl'
  | 'records'
  | 'allReferrers'
  | 'overwrite'
  | 'crawlName';

/** The words for each remedy. The command line hands them to the reports that name one. */
export type Remedies = Readonly<Record<Remedy, string>>;

export interface ErrorDetails extends ErrorOptions {
  readonly remedy?: Remedy;
}

class CrawlError extends Error {
  declare readonly remedy?: Remedy;

  constructor(message: string, details?: ErrorDetails) {
    super(message, details);
    if (details?.remedy) this.remedy = details.remedy;
  }
}

/** The user asked for something that makes no sense: a bad flag, option or input file. */
export class UsageError extends CrawlError {
  override readonly name = 'UsageError';
}

/** The job cannot go on: a full disk, a locked folder, a lost database. Ends the whole crawl. */
export class FatalError extends CrawlError {
  override readonly name = 'FatalError';
}

export const FAILURE_KINDS = [
  'dns',
  'refused',
  'unreachable',
  'reset',
  'tls',
  'proxy',
  'timeout',
  'too-large',
  'truncated',
  'bad-response',
  'private-address',
  'redirect-loop',
  'overloaded',
  'blocked',
  'rejected',
  'robots',
  'sitemap',
  'render',
  'pipeline',
  'login',
  'not-stored',
  'site-wide',
  'invalid-record',
] as const;

export type FailureKind = (typeof FAILURE_KINDS)[number];

/** Why one URL could not be fetched. Inside the engine it is thrown; users get it as data. */
export class PageError extends CrawlError {
  override readonly name: string = 'PageError';

  constructor(
    readonly kind: FailureKind,
    message: string,
    details?: ErrorDetails,
  ) {
    super(message, details);
  }
}

export function messageOf(error: unknown): string {
  const { message } = Object(error) as { message?: unknown };
  return typeof message === 'string' ? message : String(error);
}

/** The `code` of a system error, such as `ENOSPC`. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined;

/** The remedy of an error or a failure, or of the system error behind it. */
export function remedyOf(error: unknown): Remedy | undefined {
  const { remedy, cause } = Object(error) as ErrorDetails;
  return (
    remedy ?? (codeOf(error) === 'EMFILE' ? 'fewerFiles' : cause ? remedyOf(cause) : undefined)
  );
}

export function diskError(path: string, cause: unknown): FatalError {
  const message = ['ENOSPC', 'EDQUOT'].includes(codeOf(cause) ?? '')
    ? 'the disk is full. Make room and run the same command again'
    : messageOf(cause);
  return new FatalError(`cannot write to ${path}: ${message}`, { cause });
}

/** Ctrl-C stopped work that the same command will carry on with. */
export class InterruptedError extends Error {
  override readonly name = 'InterruptedError';
}
