import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import type { CrawlEvent, Failed } from '../frontier/events.js';
import type { CrawlOptions } from './options.js';

/** @param details May name a remedy, as an error does. */
export type Warn = (message: string, details?: unknown) => void;

/** Node's own warnings are ones that a program can hear or silence. */
const emitWarning: Warn = (message) => process.emitWarning(message, 'RxcrawlWarning');

/** Tells of each mistake, and of each limit that cuts something, once. */
export function warningsOnce(tell = emitWarning): Warn {
  const given = new Set<string>();
  return (message, details) => {
    if (!given.has(message)) tell(message, details);
    given.add(message);
  };
}

/** Data is stored as JSON, so what JSON cannot hold would differ after a resume or on a cluster. */
export function warnOfLossyData(data: unknown, warn: (message: string) => void): void {
  const lossy = lossyPartOf(data);
  if (lossy)
    warn(
      `queued data holds a ${lossy}, which is stored as JSON and does not come back as one. Queue plain JSON values`,
    );
}

function lossyPartOf(value: unknown): string | undefined {
  if (typeof value === 'function' || typeof value === 'symbol') return typeof value;
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value !== 'object' || value === null) return undefined;
  const kind = (Object.getPrototypeOf(value) as object | null)?.constructor.name ?? 'Object';
  return kind === 'Object' || kind === 'Array'
    ? Object.values(value).map(lossyPartOf).find(Boolean)
    : kind;
}

export function warnOfUnusedOptions(options: CrawlOptions, warn: (message: string) => void): void {
  for (const name of ['proxy', 'insecure', 'resolve'] as const) {
    if (!options.http || !options[name]) continue;
    warn(
      `the option "${name}" is for the built-in client, and has no effect beside "http". To add to that client, use "middleware"`,
    );
  }
}

/** A program that reads only results would not learn that no URL has had an answer. */
export function warningOfNoAnswer(warn: Warn | undefined): MonoTypeOperatorFunction<CrawlEvent> {
  let first: Failed | undefined;
  let hasAnswer = false;
  return tap({
    next(event) {
      if (event.type === 'failed') first ??= event;
      hasAnswer ||= event.type === 'fetched';
    },
    complete() {
      if (first && !hasAnswer)
        warn?.(`no URL could be fetched. ${first.url} failed: ${first.error.message}`);
    },
  });
}
