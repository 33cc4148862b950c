import { interruptible } from '../interruption.js';
import type { Database } from '../store/database.js';
import { tookAssets } from '../store/notes.js';
import { has, Role } from '../store/roles.js';
import {
  FORWARDS_TO,
  leftOut,
  linksOut,
  readSavedText,
  SAVED_FILE_COLUMNS,
  savedPagesOf,
  type SavedFile,
  type SavedPages,
} from '../store/saved-pages.js';
import { IS_MALFORMED, LAST_FAILURE, LAST_STATUS } from '../store/status.js';
import { byteSize } from '../text/format/figures.js';
import { factsOf, withHeaders, type PageFacts } from '../web/html/page-facts.js';
import { isHtml } from '../web/http/content-type.js';
import { isPageStatus, REFUSALS, type Headers } from '../web/http/http.js';
import { MAX_TEXT_BYTES } from '../web/page-text.js';
import { redirectChain, type RedirectChain } from '../web/url/redirect-chain.js';
import { normalizeEscapes, originOf, targetOf } from '../web/url/url.js';

interface Row extends Omit<SavedFile, 'file'> {
  readonly id: number;
  readonly file: string | null;
  readonly roles: number;
  readonly state: string;
  /** Why it was skipped. */
  readonly reason: string | null;
  readonly status: number | null;
  /** The same, unless another error has followed one. */
  readonly lastStatus: number | null;
  readonly isMalformed: number;
  readonly location: string | null;
  readonly error: string | null;
  /** It was asked for, and failed in a way that a visitor would meet too. */
  readonly isDead: number;
  /** How the last visit went wrong, if the good answer before it was kept. */
  readonly lastFailure: string | null;
  readonly noindex: number;
  readonly elapsed: number | null;
}

/** A URL of the crawl, with what links to it. */
export interface SiteUrl extends Row {
  /** Only for an HTML page that is saved. */
  facts?: PageFacts;
  /** The first few pages that link to it or embed it, and how many do. */
  readonly referrers: string[];
  referrerCount: number;
  /** How many of them show it in a frame. */
  framerCount: number;
  readonly isInSitemap: boolean;
  /** Another page links to it, or to a redirect that leads to it. */
  isLinked: boolean;
  /** The fewest clicks that lead to it from a seed. */
  clicks?: number;
}

const MAX_REFERRERS = 100;

const ROWS = `SELECT id, ${SAVED_FILE_COLUMNS}, roles, state, reason, status, coalesce(location, ${FORWARDS_TO}) AS location, error, noindex,
    ${LAST_STATUS} AS lastStatus, ${IS_MALFORMED} AS isMalformed,
    elapsed_ms AS elapsed, ${LAST_FAILURE} AS lastFailure, state = 'failed' AND attempts > 0
      AND error_kind IN ('dns', 'refused', 'unreachable', 'tls', 'timeout', 'redirect-loop', 'reset', 'truncated', 'bad-response') AS isDead
  FROM urls LEFT JOIN responses USING (id) WHERE request IS NULL OR request ->> 'method' IS NULL ORDER BY id`;

/** A page whose file could not be read still has the facts of its earlier version. */
const FACTS = 'SELECT facts FROM documents WHERE id = ? AND NOT is_unread';

/** A crawl as the rules see it. */
export class Site {
  readonly saved: SavedPages;
  readonly urls: readonly SiteUrl[];
  /** The HTML pages that answered 2xx. */
  readonly pages: readonly SiteUrl[];
  /** Every link of every page has been followed, as far as the scope goes. */
  readonly isComplete: boolean;
  readonly hasAssets: boolean;
  readonly hasSitemap: boolean;
  readonly origins: ReadonlySet<string>;
  private readonly byId = new Map<number, SiteUrl>();
  private readonly byUrl = new Map<string, SiteUrl>();

  constructor(
    dir: string,
    private readonly db: Database,
  ) {
    this.saved = savedPagesOf(dir, db, 'main');
    for (const row of db.rows<Row>(ROWS)) {
      const url = {
        ...row,
        referrers: [],
        referrerCount: 0,
        framerCount: 0,
        isInSitemap: has(row, Role.listed),
        isLinked: false,
      };
      this.byId.set(row.id, url);
      this.byUrl.set(normalizeEscapes(row.url), url);
    }
    this.urls = [...this.byId.values()];
    this.pages = this.urls.filter(isPage);
    // A site that robots.txt shuts has no page to be known by.
    const known = this.pages.length > 0 ? this.pages : this.urls.filter(isDisallowed);
    this.origins = new Set(known.map(({ url }) => originOf(url)));
    this.hasSitemap = this.urls.some(({ isInSitemap }) => isInSitemap);
    this.isComplete = !db.value(
      `SELECT 1 FROM urls WHERE todo IS NOT NULL OR unread OR reason = 'depth' OR (state = 'failed' AND attempts = 0)`,
    );
    this.hasAssets = tookAssets(db, 'main');
    for (const source of this.urls) this.noteLinksOf(source);
    this.countClicks();
  }

  at(url: string): SiteUrl | undefined {
    return this.byUrl.get(normalizeEscapes(url));
  }

  chainFrom(url: string): RedirectChain<SiteUrl> {
    return redirectChain(
      url,
      (each) => this.at(each),
      (hop) => hop.location,
    );
  }

  /** The URL itself, or the one that its redirects lead to, if the crawl has that. */
  endOf(start: SiteUrl): SiteUrl | undefined {
    return start.location ? this.chainFrom(start.url).end : start;
  }

  /** Reads the facts of the saved pages: from a library that is up to date, or else from their files. */
  async read(warn: (message: string) => void, library?: Database): Promise<void> {
    // A site is read again once a damaged library has been rebuilt.
    for (const url of this.urls) url.framerCount = 0;
    for await (const page of interruptible(this.pages)) {
      const { id, url, file } = page;
      if (file === null) continue;
      // Damage to the library is no fault of this page, and goes to the caller to mend.
      const known = library?.value<string>(FACTS, id);
      try {
        if (page.bytes > MAX_TEXT_BYTES) throw new Error(`it is over ${byteSize(MAX_TEXT_BYTES)}`);
        const facts = known
          ? (JSON.parse(known) as PageFacts)
          : factsOf(readSavedText(this.saved, { ...page, file }), url);
        const headers = this.db.value<string>('SELECT headers FROM responses WHERE id = ?', id);
        page.facts = withHeaders(facts, JSON.parse(headers ?? '{}') as Headers, url);
        for (const framed of page.facts.frames.map((frame) => this.at(frame)))
          if (framed) framed.framerCount++;
      } catch (error) {
        warn(leftOut(url, file, error));
      }
    }
  }

  /** The other URL that a page calls canonical, if it does. */
  otherCanonical({ url, facts }: SiteUrl): string | undefined {
    const canonical = facts?.canonical;
    return canonical && normalizeEscapes(canonical) !== normalizeEscapes(url)
      ? canonical
      : undefined;
  }

  /** Search engines ignore a canonical that is no web address. */
  isIndexable(page: SiteUrl): boolean {
    return standsAlone(page) && !isNoindex(page) && !this.otherCanonical(page)?.startsWith('http');
  }

  /** Indexable, or so on the live site: a copy for testing often names that site's URLs as canonical. */
  isMeantForIndex(page: SiteUrl): boolean {
    const canonical = this.otherCanonical(page);
    return (
      this.isIndexable(page) ||
      (standsAlone(page) &&
        !isNoindex(page) &&
        !this.origins.has(originOf(canonical ?? '')) &&
        targetOf(canonical ?? '') === targetOf(page.url))
    );
  }

  *linksOf({ id, status }: SiteUrl): Iterable<readonly [target: SiteUrl, isEmbedded: boolean]> {
    for (const link of new Set(isPageStatus(status ?? 0) ? linksOut(this.db, id) : [])) {
      const target = this.byId.get(Math.abs(link));
      if (target && target.id !== id) yield [target, link < 0];
    }
  }

  private noteLinksOf(source: SiteUrl): void {
    for (const [target] of source.location ? [] : this.linksOf(source)) {
      if (++target.referrerCount <= MAX_REFERRERS) target.referrers.push(source.url);
      const end = this.endOf(target);
      if (end && end !== source) end.isLinked = true;
    }
  }

  /** Breadth-first from the seeds. A redirect costs no click. */
  private countClicks(): void {
    const reached: SiteUrl[] = [];
    const reach = (url: SiteUrl, clicks: number): void => {
      const end = this.endOf(url);
      if (!end || end.clicks !== undefined || !isPage(end)) return;
      end.clicks = clicks;
      reached.push(end);
    };
    for (const url of this.urls) if (has(url, Role.seed)) reach(url, 0);
    // A crawl that began at a sitemap is measured from the home page.
    if (reached.length === 0)
      for (const page of this.pages) if (targetOf(page.url) === '/') reach(page, 0);
    for (const page of reached) {
      for (const [target, isEmbedded] of this.linksOf(page))
        if (!isEmbedded) reach(target, (page.clicks ?? 0) + 1);
    }
  }
}

const isPage = ({ status, mediaType, location, roles }: SiteUrl): boolean =>
  isPageStatus(status ?? 0) && isHtml(mediaType) && !location && roles !== Role.embedded;

/** False for a page that is only ever shown in frames. It is a part of others, and needs no title of its own. */
const standsAlone = (page: SiteUrl): boolean =>
  page.framerCount === 0 ||
  page.framerCount < page.referrerCount ||
  page.isInSitemap ||
  has(page, Role.seed);

export const isNoindex = ({ noindex, facts }: SiteUrl): boolean =>
  noindex === 1 || facts?.noindex === true;

export const isDisallowed = ({ reason }: SiteUrl): boolean => reason === 'robots';

/** How a URL is broken, if it is. One that the crawl did not fetch does not count as broken. */
export function breakageOf(url: SiteUrl): string | undefined {
  const { isDead, isMalformed, error, status, lastStatus } = url;
  if (isDead) return `fails (${error})`;
  if (isMalformed) return 'is no valid URL';
  return status !== null && status >= 400 && !REFUSALS.has(status)
    ? `answers ${lastStatus}`
    : undefined;
}
