import { isSuccess } from '../web/http/http.js';
import type { Change } from '../frontier/events.js';
import type { Entry } from '../frontier/storage/url-store.js';
import type { Outcome } from '../frontier/outcome.js';
import { isTransientStatus } from '../frontier/rules/retry.js';

/** A temporary redirect is not among them: it may lead to a login or a maintenance page. */
const GONE = new Set([301, 308, 404, 410]);

export interface Finding {
  /** Undefined if the visit told nothing about the page. */
  readonly change: Change | undefined;
  /** What was known of the URL stays as it is, rather than make way for this outcome. */
  readonly stands: boolean;
}

/** What a recrawl's visit says about a URL, given what was known `before`. */
export function findingOf(before: Entry, { answer, error, comparison }: Outcome): Finding {
  const wasThere = isSuccess(before.status ?? 0);
  if (error || !answer || isTransientStatus(answer.status)) {
    return { change: undefined, stands: !isTransientStatus(before.status ?? 500) };
  }
  if (isSuccess(answer.status)) {
    return {
      change: !wasThere ? 'new' : comparison?.isSame ? 'unchanged' : 'changed',
      stands: false,
    };
  }
  if (!wasThere) return { change: 'unchanged', stands: false };
  if (GONE.has(answer.status)) return { change: 'gone', stands: false };
  return { change: answer.status === 304 ? 'unchanged' : undefined, stands: true };
}
