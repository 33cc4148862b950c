import { catchError, map, type Observable } from 'rxjs';
import { PageError } from '../../errors.js';
import type { Subrequest } from '../../web/browser/tab.js';
import { fetchOf } from '../../web/fetch.js';
import { pageWords } from '../../web/html/page-words.js';
import { ADVERT_OR_TRACKER, isShell } from '../../web/html/shell.js';
import { NOTE, type HttpResponse } from '../../web/http/http.js';
import { siteOf } from '../../web/url/scope.js';
import type { Render } from './renderer.js';
import type { RenderContext } from './subrequests.js';
import { withoutQuery } from '../../web/url/url.js';

/** A page that looks like a shell. */
export type Shell = Parameters<Render>[0] & {
  readonly isSeed: boolean;
  /** Its saved copy is a rendered one. */
  readonly wasRendered: boolean;
};

/** How often scripts may add nothing before no more is tried: of pages with the same scripts, and of a site. */
const MISTAKES = [2, 8];

/** Renders shells unasked, and learns by site where that brings nothing. */
export class ShellGuesses {
  private readonly mistakes = new Map<string, number>();

  constructor(private readonly context: RenderContext) {}

  isWorthTrying(page: Shell): boolean {
    const isOpen = (kind: string, at: number): boolean =>
      (this.mistakes.get(kind) ?? 0) < MISTAKES[at]!;
    return page.wasRendered || kindsOf(page).every(isOpen);
  }

  /** Emits the rendered page, or the one that was sent if its scripts add nothing. */
  tryOut(page: Shell, render: Render): Observable<HttpResponse> {
    const { url, shell } = page;
    const { rules, warn } = this.context;
    let post: string | undefined;
    // Nobody has agreed to what a POST may do in the user's name.
    const forbids = ({ method, url: target }: Subrequest): boolean => {
      if (method !== 'POST' || !rules.isLoggedInAt(url)) return false;
      const path = withoutQuery(target);
      if (!ADVERT_OR_TRACKER.test(path)) post ??= path;
      return true;
    };
    const unsent = (): string => `a POST to ${post}, which is not sent with credentials unasked`;
    return render({ ...page, forbids }).pipe(
      map((rendered) => {
        if (!rendered.headers[NOTE.rendered]) return rendered;
        const isGain = this.addsTo(url, shell, rendered);
        if (post ? !isGain || isShell(rendered.body.bytes()) : !isGain && page.wasRendered)
          throw new PageError('render', 'the page stayed a shell');
        if (post) warn(`pages are rendered without ${unsent()}`, { remedy: 'render' });
        for (const kind of kindsOf(page))
          this.mistakes.set(kind, isGain ? -Infinity : (this.mistakes.get(kind) ?? 0) + 1);
        if (!isGain && page.isSeed) warn(`${url} shows next to nothing, also with its scripts`);
        return isGain ? rendered : shell;
      }),
      catchError((error: unknown) => {
        if (!post || !(error instanceof PageError) || error.kind !== 'render') throw error;
        throw new PageError('render', `the page needs ${unsent()}`, { remedy: 'render' });
      }),
    );
  }

  private addsTo(url: string, ...pages: [sent: HttpResponse, rendered: HttpResponse]): boolean {
    const [before, after = []] = pages.map((response) => {
      const markup = fetchOf(url, response, this.context.settings.defaultEncoding).text();
      const { words, hrefs } = pageWords(url, 'text/html', markup);
      return [...words, ...hrefs];
    });
    const known = new Set(before);
    return after.some((each) => !known.has(each));
  }
}

function kindsOf({ url, shell }: Shell): string[] {
  const scripts =
    shell.body
      .bytes()
      .toString('latin1')
      .match(/[\w.-]{1,80}\.m?js\b/g) ?? [];
  return [`${siteOf(url)} ${scripts.slice(0, 10).join()}`, siteOf(url)];
}
