import { defer, map, of } from 'rxjs';
import { PageError } from '../../errors.js';
import { has, Role } from '../../store/roles.js';
import { isHtml } from '../../web/http/content-type.js';
import {
  isErrorStatus,
  isPageStatus,
  NOTE,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { sendsToLogin } from '../../web/url/login-urls.js';
import { originOf } from '../../web/url/url.js';
import type { Failure } from '../events.js';
import type { Lease, LeasedRequest } from '../lease.js';
import { isGone } from '../rules/copy.js';
import { fateOf } from '../rules/fate.js';
import { holdTime } from '../rules/retry.js';
import type { Rules } from '../rules/rules.js';
import {
  describe,
  isLoginForm,
  isSameWay,
  looksLikeTrouble,
  type Fate,
} from '../rules/site-change.js';
import { isUnderWay, type Copies, type Entry } from '../storage/url-store.js';
import type { Probe } from './host-gate.js';

/** With this many answers held, a host's controls are asked for without waiting any longer. */
const MAX_HELD = 8;
const MAX_CONTROLS = 4;
/** So a watch on one or two pages never has an outage. */
const FEWEST_CONTROLS = 2;
const SAMPLE = 3 * MAX_CONTROLS;
const MAX_HOPS = 3;
/** A held answer is let through once this many more pages have fared differently than alike. One alone may have come from a cache. */
const LEAD = 2;
/** How long a host is left alone after an outage was found, which is enough to empty its queue. */
const LEFT_ALONE = 3000;

/** An answer that would cost a good copy, and what the host has said since. */
interface Suspect {
  readonly page: Entry;
  readonly response: HttpResponse;
  /** How many requests had been made when it came. Only later ones can vouch for it. */
  readonly turn: number;
  fate: Fate;
  isCleared: boolean;
  /** Later pages that have gone otherwise, less those that have gone the same way. */
  lead: number;
  /** By each control's id, whether it has gone the same way; undefined if it told nothing. */
  readonly controls: Map<number, boolean | undefined>;
}

/** A page that is asked for only to see whether it has gone the way of a suspect. */
interface Control {
  readonly page: Entry;
  /** Where its redirects have led so far. */
  readonly url: string;
  readonly hops: number;
  readonly suspect: Suspect;
  turn?: number;
  fate?: Fate;
}

interface Doubt {
  readonly suspects: Map<number, Suspect>;
  /** The ids of pages that can serve as controls, the seed first. */
  sample: readonly number[];
  control?: Control;
  outage?: { readonly failure: Failure; readonly until: number };
}

/**
 * A whole site does not change at once. An answer that would cost a good copy is held back from the
 * pipeline until the host has shown that its other pages are well, so an outage writes nothing.
 *
 * ```text
 * a       ^-!    ^!    404: held, and let through since b and c were well
 * b, c       ^-!
 * ```
 */
export class SiteGuard {
  private readonly doubts = new Map<string, Doubt>();
  private turns = 0;

  constructor(
    private readonly rules: Rules,
    private readonly urls: Copies,
  ) {}

  readonly step: HttpStep = (next) => (request: LeasedRequest) => {
    const { lease } = request;
    if (!lease || request.url !== lease.url) return next(request);
    const doubt = this.doubts.get(lease.host);
    const control = lease.mode === 'control' ? doubt?.control : undefined;
    const page = control?.page ?? this.revisited(lease);
    if (!page) return next(request);

    return defer(() => {
      const held = control ? undefined : doubt?.suspects.get(page.id);
      if (held?.isCleared && doubt?.suspects.delete(page.id)) return of(held.response);
      if (held) throw heldBack();
      const turn = ++this.turns;
      return next(request).pipe(
        map((response) => {
          const fate = this.fateOf(page, request.url, response);
          if (control) Object.assign(control, { fate, turn });
          else if (fate && this.holds(lease.host, page, response, fate, turn)) throw heldBack();
          return response;
        }),
      );
    });
  };

  /** What must happen before a host's next URL is requested: a control, or that URL's refusal. */
  demand(origin: string, next: Entry, now: number): Probe | Failure | undefined {
    const doubt = this.doubts.get(origin);
    if (!doubt) return undefined;
    if (doubt.outage && now < doubt.outage.until) return doubt.outage.failure;
    while (!doubt.control) {
      const open = [...doubt.suspects.values()].filter(({ isCleared }) => !isCleared);
      const suspect =
        open.length >= MAX_HELD ? open[0] : open.find(({ page }) => page.id === next.id);
      if (!suspect) return undefined;
      const [page] = suspect.controls.size < MAX_CONTROLS ? this.controlsFor(suspect, doubt) : [];
      if (page) doubt.control = { page, url: page.url, hops: 0, suspect };
      else if (isOutage(suspect)) return this.declareOutage(origin, doubt, suspect, now);
      else suspect.isCleared = true;
    }
    const { url, page } = doubt.control;
    return { mode: 'control', url, page, attempt: 0, hops: 0, dueAt: 0 };
  }

  /** Takes in the control that has been asked for, or refused. One without an answer counts as missing. */
  finishControl(origin: string): void {
    const doubt = this.doubts.get(origin);
    if (!doubt?.control) return;
    const { control } = doubt;
    const { page, hops, turn = ++this.turns, fate = { type: 'missing' } } = control;
    const isUndecided = tellsNothing(control.suspect, fate, origin);
    const onward = fate.type === 'moved' && isUndecided && hops < MAX_HOPS && fate.location;
    if (onward && this.rules.judge({ ...page, url: onward, roles: Role.linked }).mode) {
      doubt.control = { page, url: onward, hops: hops + 1, suspect: control.suspect };
      return;
    }
    doubt.control = undefined;
    for (const suspect of doubt.suspects.values()) {
      if (suspect.isCleared || suspect.turn >= turn) continue;
      // If pages redirect to different URLs, what those show is compared. The first one reached stands for the suspect's.
      const isFirstLanding = hops > 0 && suspect.fate.type === 'moved' && fate.type === 'replaced';
      if (isFirstLanding) suspect.fate = fate;
      const isSame = isFirstLanding ? undefined : hear(suspect, page, fate, doubt);
      suspect.controls.set(page.id, isSame);
    }
  }

  /** Drops the answers that it holds of a host that is done, or that another process takes over. */
  forget(origin: string): void {
    this.doubts.delete(origin);
  }

  /** The entry of a URL that has given a definite answer before. */
  private revisited({ id, mode, method }: Lease): Entry | undefined {
    const entry =
      (mode === 'page' || mode === 'asset') && method === 'GET' && id > 0 && this.urls.get(id);
    return entry && entry.status && !isErrorStatus(entry.status) ? entry : undefined;
  }

  private fateOf(page: Entry, url: string, response: HttpResponse): Fate | undefined {
    const copy = this.urls.copyOf(page.id);
    if (!copy || copy.headers[NOTE.forwardsTo]) return undefined;
    const fate = fateOf(url, response, copy, this.rules.defaultEncoding);
    // What was no page has no copy to lose, but a notice would make it a new one.
    if (!isPageStatus(page.status)) return fate?.type === 'replaced' ? fate : undefined;
    // A session that has ended has a failure of its own, which says more.
    const isSentToLogin =
      fate?.type === 'moved' && !isGone(response.status) && sendsToLogin(url, fate.location);
    return isSentToLogin && this.rules.isLoggedInAt(url) ? undefined : fate;
  }

  /** Lets an answer speak for those that are held, and tells whether it is held itself. */
  private holds(
    origin: string,
    page: Entry,
    response: HttpResponse,
    fate: Fate,
    turn: number,
  ): boolean {
    const doubt = this.doubts.get(origin) ?? { suspects: new Map<number, Suspect>(), sample: [] };
    for (const suspect of doubt.suspects.values())
      if (!suspect.isCleared && suspect.turn < turn) hear(suspect, page, fate, doubt);
    if (fate.type === 'kept') return false;

    this.doubts.set(origin, doubt);
    const suspect = {
      page,
      response,
      fate,
      turn: this.turns,
      isCleared: false,
      lead: 0,
      controls: new Map(),
    };
    if (this.controlsFor(suspect, doubt).length < FEWEST_CONTROLS) {
      if (!isLoginForm(fate) || !this.rules.isLoggedInAt(page.url)) return false;
      throw new PageError('login', 'it shows a login form, so the session may have ended');
    }
    doubt.suspects.set(page.id, suspect);
    return true;
  }

  /** The controls not yet asked for, best first: the seed, then HTML before files, and settled pages before queued ones. */
  private controlsFor({ page, controls }: Suspect, doubt: Doubt): Entry[] {
    const usable = (): Entry[] =>
      doubt.sample
        .map((id) => this.urls.get(id))
        .filter((entry) => entry.id !== page.id && isPageStatus(entry.status) && !entry.location);
    if (usable().length < MAX_CONTROLS) {
      const sample = this.urls.sampleOf(originOf(page.url), SAMPLE);
      doubt.sample = sample.filter((entry) => this.rules.judge(entry).mode).map(({ id }) => id);
    }
    const rank = (entry: Entry): number =>
      isSeedOf(doubt, entry)
        ? 0
        : (isHtml(entry.contentType ?? '') ? 1 : 3) + Number(isUnderWay(entry));
    return usable()
      .filter(({ id }) => !controls.has(id))
      .sort((a, b) => rank(a) - rank(b));
  }

  private declareOutage(origin: string, doubt: Doubt, { fate }: Suspect, now: number): Failure {
    const message = `most pages of ${origin} now ${describe(fate)}`;
    const failure = { kind: 'site-wide', message, outage: true } as const;
    doubt.outage = { failure, until: now + holdTime(this.rules) + LEFT_ALONE };
    doubt.suspects.clear();
    return failure;
  }
}

const heldBack = (): PageError =>
  new PageError('site-wide', 'the answer is held back until the site is known to be well');

/** Of many seeds, the sample names the one that is likeliest to be a home page. */
const isSeedOf = ({ sample }: Doubt, entry: Entry): boolean =>
  entry.id === sample[0] && has(entry, Role.seed);

/** A redirect within the site may lead to a working page or to a notice. */
const tellsNothing = (suspect: Suspect, fate: Fate, origin: string): boolean =>
  fate.type === 'moved' &&
  originOf(fate.location) === origin &&
  !(suspect.fate.type === 'moved' && isSameWay(suspect.fate, fate));

/** Weighs a later answer for or against a suspect. Gives whether it has gone the same way, if it tells. */
function hear(suspect: Suspect, page: Entry, fate: Fate, doubt: Doubt): boolean | undefined {
  // Files are often served past the application, and stay up when it is down.
  const isFileForPage = isHtml(suspect.page.contentType ?? '') && !isHtml(page.contentType ?? '');
  if ((isFileForPage && fate.type === 'kept') || tellsNothing(suspect, fate, originOf(page.url)))
    return undefined;
  const isSame = isSameWay(suspect.fate, fate);
  suspect.lead += isSame ? -1 : 1;
  const isSeedWell = !isSame && isSeedOf(doubt, page) && !looksLikeTrouble(suspect.fate);
  suspect.isCleared ||= isSeedWell || suspect.lead >= LEAD;
  return isSame;
}

function isOutage({ controls }: Suspect): boolean {
  const count = (isSame: boolean): number =>
    [...controls.values()].filter((each) => each === isSame).length;
  return count(true) >= FEWEST_CONTROLS && count(true) > count(false);
}
