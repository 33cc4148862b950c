import { PageError } from '../../errors.js';
import type { Fetch } from '../fetch.js';
import { loadDom } from '../../text/html/dom.js';
import { ADVERT_OR_TRACKER, FURNITURE, MOUNT, SHELL_TEXT, UNSHOWN } from '../html/shell.js';
import { sameDomain } from '../url/scope.js';
import { withoutQuery } from '../url/url.js';
import { flat } from '../../text/format/printable.js';

/** A script or data that a page asked for, and did not get. */
export interface Miss {
  readonly url: string;
  readonly isScript: boolean;
  /** Such as `answered 500`. */
  readonly cause: string;
}

const SHOWS_SOMETHING = 'img, video, audio, canvas, iframe, object, embed, input, a[href]';
const WAITING = /\b(loading|please wait|one moment)\b|(\.\.\.|…)$/i;
const FAILED = /\b(error|failed|went wrong|(could ?n.t|unable to) (load|fetch)|try again)\b/i;

interface Rendered {
  readonly url: string;
  readonly page: Fetch;
  /** The page as the server sent it. */
  readonly shell: Fetch;
  readonly misses: readonly Miss[];
  /** The selector that says when the page is ready has matched. */
  readonly isKnownReady: boolean;
  /** The saved copy's markup, if there is one. */
  readonly saved: () => string | undefined;
}

/**
 * Throws if a request that failed has left the page a shell, or without most of its saved copy's text.
 * A shell never takes the place of a good copy, whatever its cause.
 */
export function requireContent({ url, page, shell, misses, isKnownReady, saved }: Rendered): void {
  const isOwn = (miss: Miss): boolean => sameDomain(url, miss.url);
  const rank = (miss: Miss): number => 2 * Number(isOwn(miss)) + Number(!miss.isScript);
  const [miss] = misses
    .filter((each) => !ADVERT_OR_TRACKER.test(withoutQuery(each.url)))
    .sort((a, b) => rank(b) - rank(a));
  const now = contentOf(page.text());
  if (!now) return;
  const hasLostText = (): boolean => now.text.length < (contentOf(saved())?.text.length ?? 0) / 2;
  const failure = (what: string): PageError =>
    new PageError('render', miss ? `${what}, as ${withoutQuery(miss.url)} ${miss.cause}` : what);
  const isShell =
    !isKnownReady &&
    now.text.length <= SHELL_TEXT &&
    (now.hasBlankMount ||
      (now.isBlank && now.title === contentOf(shell.text())?.title) ||
      WAITING.test(now.text) ||
      (miss?.isScript === false && FAILED.test(now.text)));
  if (isShell && (miss || hasLostText())) throw failure('the page stayed a shell');
  // Another site's script is most often a widget, and pages do get shorter.
  if (miss && (isOwn(miss) || !miss.isScript) && hasLostText())
    throw failure('the page lost most of its text');
}

interface Content {
  /** Without the site's header, navigation and footer. */
  readonly text: string;
  readonly title: string;
  readonly isBlank: boolean;
  /** The place that scripts were to fill shows nothing. */
  readonly hasBlankMount: boolean;
}

function contentOf(markup: string | undefined): Content | undefined {
  if (markup === undefined) return undefined;
  try {
    const $ = loadDom(markup);
    const title = $('title').text();
    $(UNSHOWN).remove();
    const hasBlank = (css: string): boolean =>
      $(css)
        .toArray()
        .some((box) => $(box).text().trim() === '' && $(box).find(SHOWS_SOMETHING).length === 0);
    const [isBlank, hasBlankMount] = [hasBlank('body'), hasBlank(MOUNT)];
    $(FURNITURE).remove();
    return { title, text: flat($('body').text()), isBlank, hasBlankMount };
  } catch {
    // A page that is too large for a DOM is no shell.
    return undefined;
  }
}
