import type { Change } from '../frontier/events.js';
import type { Outcome } from '../frontier/lease.js';
import { isGone } from '../frontier/rules/copy.js';
import { isTransientStatus } from '../frontier/rules/retry.js';
import type { Entry } from '../frontier/storage/url-store.js';
import { isPageStatus } from '../web/http/http.js';

/** What a visit says has become of a URL that was known as `before`; undefined if nothing. */
export function changeOf(
  before: Entry,
  { answer, error }: Outcome,
  isSame = false,
): Change | undefined {
  if (error || !answer || isTransientStatus(answer.status)) return undefined;
  const wasThere = isPageStatus(before.status);
  if (isPageStatus(answer.status)) return !wasThere ? 'new' : isSame ? 'unchanged' : 'changed';
  if (!wasThere || answer.status === 304) return 'unchanged';
  return isGone(answer.status) ? 'gone' : undefined;
}
