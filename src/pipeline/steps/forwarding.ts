import { map } from 'rxjs';
import type { LeasedRequest } from '../../frontier/lease.js';
import { forwardingTarget } from '../../web/html/forwarding.js';
import { NOTE, type HttpStep } from '../../web/http/http.js';
import { withoutCredentials } from '../../web/url/url.js';

/** Notes where a forwarding page leads, so that from here on it counts as a redirect. */
export const forwarding =
  (defaultEncoding: string): HttpStep =>
  (next) =>
  (request: LeasedRequest) => {
    // A browser heeds a refresh only in what it shows as a page.
    const mode = request.lease?.mode;
    if (mode !== 'page' && mode !== 'control' && mode !== 'status') return next(request);
    return next(request).pipe(
      map((response) => {
        const target = forwardingTarget(request.url, response, defaultEncoding);
        if (!target) return response;
        const headers = { ...response.headers, [NOTE.forwardsTo]: withoutCredentials(target.href) };
        return { ...response, headers };
      }),
    );
  };
