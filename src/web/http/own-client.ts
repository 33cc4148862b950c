import { catchError, defer } from 'rxjs';
import {
  codeOf,
  FAILURE_KINDS,
  FatalError,
  messageOf,
  PageError,
  UsageError,
  type FailureKind,
} from '../../errors.js';
import type { Http } from './http.js';
import { isSafe } from './queued-request.js';

const KINDS_BY_CODE: Readonly<Record<string, FailureKind>> = {
  ENOTFOUND: 'dns',
  EAI_AGAIN: 'dns',
  ECONNREFUSED: 'refused',
  EHOSTUNREACH: 'unreachable',
  ENETUNREACH: 'unreachable',
  ECONNRESET: 'reset',
  ETIMEDOUT: 'timeout',
};

/** The kind of failure that a program's own error names, by its `kind` or by a system `code`. */
export function kindNamedBy(error: unknown): FailureKind | undefined {
  const { kind, cause } = Object(error) as { kind?: unknown; cause?: unknown };
  return (
    FAILURE_KINDS.find((known) => known === kind) ??
    KINDS_BY_CODE[codeOf(error) ?? codeOf(cause) ?? '']
  );
}

/** A program's own HTTP client, with each of its errors as a failure of some kind. */
export const ownClient =
  (http: Http): Http =>
  (request) =>
    defer(() => http(request)).pipe(
      catchError((cause: unknown) => {
        if ([PageError, FatalError, UsageError].some((ours) => cause instanceof ours)) throw cause;
        // With nothing to go by, a POST must be taken to have arrived.
        const kind = kindNamedBy(cause) ?? (isSafe(request.method) ? 'unreachable' : 'reset');
        throw new PageError(kind, messageOf(cause), { cause });
      }),
    );
