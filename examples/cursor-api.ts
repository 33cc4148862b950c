// Pages through a POST API that has a cursor, an expiring bearer token and a rate limit.
// SECRET=… npx tsx examples/cursor-api.ts URL
import { crawl, fetchPage, follow, type HttpRequest, type Link, type Middleware } from 'rxcrawl';
import {
  defer,
  filter,
  map,
  mergeMap,
  of,
  pipe,
  share,
  ReplaySubject,
  type Observable,
} from 'rxjs';

interface Results {
  readonly items: string[];
  readonly cursor: string | null;
}

const [url = ''] = process.argv.slice(2);

/** Adds a token to each request. When that has expired, all that notice share one new token. */
const bearer: Middleware = (next) => {
  let token: Observable<string> | undefined;
  const newToken = (request: HttpRequest): Observable<string> =>
    next({
      ...request,
      url: new URL('/token', url).href,
      body: Buffer.from(JSON.stringify({ secret: process.env.SECRET })),
    }).pipe(
      map(({ body }) => body.bytes().toString()),
      share({ connector: () => new ReplaySubject(1), resetOnComplete: false }),
    );
  const send = (request: HttpRequest, mayRenew: boolean): ReturnType<typeof next> =>
    defer(() => {
      const used = (token ??= newToken(request));
      return used.pipe(
        mergeMap((text) =>
          next({ ...request, headers: { ...request.headers, authorization: `Bearer ${text}` } }),
        ),
        mergeMap((response) => {
          if (response.status !== 401 || !mayRenew) return of(response);
          if (token === used) token = undefined;
          return send(request, false);
        }),
      );
    });
  return (request) => (request.method === 'POST' ? send(request, true) : next(request));
};

const query = (cursor: string | null): Link => ({ url, json: { cursor } });

// A 429 needs no code: the crawl waits as Retry-After asks, and sends the request again.
const items = pipe(
  fetchPage(),
  filter((page) => page.status === 200),
  map((page) => {
    const results: Results = JSON.parse(page.text());
    return { ...page, ...results };
  }),
  follow(({ cursor }) => cursor !== null && query(cursor)),
  mergeMap((page) => page.items),
);

await of(query(null))
  .pipe(
    crawl(items, { middleware: [bearer] }),
    mergeMap((event) => event.results),
  )
  .forEach(console.log);
