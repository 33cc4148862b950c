import type { Outcome } from '../frontier/lease.js';
import { isTransientStatus } from '../frontier/rules/retry.js';
import type { Finding } from '../frontier/rules/rules.js';
import type { Entry } from '../frontier/storage/url-store.js';
import { isSuccess } from '../web/http/http.js';

/** A temporary redirect is not among them: it may lead to a login or a maintenance page. */
const GONE = new Set([301, 308, 404, 410]);

/** What a recrawl's visit says about a URL, given what was known `before`. */
export function findingOf(before: Entry, { answer, error }: Outcome, isSame = false): Finding {
  const wasThere = isSuccess(before.status ?? 0);
  if (error || !answer || isTransientStatus(answer.status)) {
    return { change: undefined, stands: !isTransientStatus(before.status ?? 500) };
  }
  if (isSuccess(answer.status)) {
    return {
      change: !wasThere ? 'new' : isSame ? 'unchanged' : 'changed',
      stands: false,
    };
  }
  if (!wasThere) return { change: 'unchanged', stands: false };
  if (GONE.has(answer.status)) return { change: 'gone', stands: false };
  return { change: answer.status === 304 ? 'unchanged' : undefined, stands: true };
}
