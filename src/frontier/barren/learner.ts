import { LRUCache } from 'lru-cache';
import { has, Role } from '../../store/roles.js';
import type { Body } from '../../web/http/body.js';
import { isPageStatus } from '../../web/http/http.js';
import { isPager, isStepFrom, shapeOf } from '../../web/url/shape.js';
import { keyOf, type Candidate } from '../candidate.js';
import type { Visit } from '../lease.js';
import { isAlwaysTaken } from '../rules/actions.js';
import { isTransientStatus } from '../rules/retry.js';
import type { Rules } from '../rules/rules.js';
import type { Entry } from '../storage/url-store.js';
import { PathFacets, repeatingSegments } from './growth.js';
import type { Experience, Memory } from './memory.js';
import {
  addBarren,
  addFruitful,
  isLuckless,
  isParked,
  isSampleDue,
  noYield,
  shareOfFruitful,
  type Yield,
} from './yield.js';
import type { Answer } from '../../web/http/answer.js';
import {
  doubtAbout,
  mayBeInDoubt,
  siteWideWeightOf,
  tracesOf,
  weightOf,
  type Barrenness,
  type Doubt,
} from './doubt.js';
import { hasNewContent, hasNewRecord } from './novelty.js';
import { originOf } from '../../web/url/url.js';

/** A recrawl still visits this many barren pages of a chain, such as a calendar's next months. */
const NEAR_END_OF_CHAIN = 24;
const MAX_SHAPES = 2000;
const MAX_GROWING = 300;
const MAX_STEPS = 20;

/** What the learners of one crawl keep in memory, within one bound for all its hosts. */
export class RecentLinks {
  /** For each link, the barren page that found it first. If the link leads to a good page, that finder gets credit too. */
  readonly finders = new LRUCache<string, Doubt | false>({
    maxSize: 30_000,
    sizeCalculation: () => 1,
  });
  readonly facets = new PathFacets();
}

/** What a visit has taught. */
export interface Lesson {
  /** It is no real page. One that only has little to say still is. */
  readonly isBarren: boolean;
  /** The queries of the parked shapes that it has brought back. */
  readonly revived: readonly string[];
}

/** Learns which of a host's URLs bring nothing, from those of their shape that were fetched. */
export class Learner {
  readonly experience: Experience;

  constructor(
    private readonly origin: string,
    private readonly rules: Rules,
    private readonly memory: Memory,
    private readonly shared: RecentLinks,
  ) {
    this.experience = memory.load(origin) ?? { yields: {}, growing: [] };
  }

  /** Whether a URL is to be left, since its shape is parked and no sample is due. */
  parks(entry: Entry): boolean {
    const parked = this.parkedYieldsOf(entry);
    return parked.length > 0 && !parked.some(isSampleDue);
  }

  /** Counts a parked URL that has left the queue. A skipped one brings the next sample nearer, and a requested one is that sample. */
  took(entry: Entry, isRequested: boolean): void {
    for (const known of this.parkedYieldsOf(entry)) {
      if (!isRequested) known.skipped++;
      else if (isSampleDue(known)) Object.assign(known, { skipped: 0, samples: known.samples + 1 });
      this.memory.save(this.origin, this.experience);
    }
  }

  learn(visit: Visit, body: Body): Lesson | undefined {
    const { lease, answer, found } = visit;
    const { memory, experience } = this;
    const { finders } = this.shared;
    const { url, key } = lease;
    if (!answer || !this.tellsOfPage(visit, answer) || !this.matters(visit)) return undefined;
    memory.save(this.origin, experience);

    const doubt = this.doubtAbout(lease);
    const shape = doubt?.shape ?? shapeOf(url);
    const isStep = (link: Candidate): boolean =>
      this.isOwn(link) && isStepFrom(shape, shapeOf(link.url));
    const steps = doubt ? found.filter(isStep) : [];
    const finder = finders.get(key);
    const how = {
      isChain: steps.some((step) => !finders.has(step.key)),
      isHidden: !!visit.noindex && !experience.isStaging,
      isMissing: answer.status >= 400,
      isFromBarren: !!finder,
    };
    // The later pages of a list often say `noindex`, and still hold rows of their own.
    const isRead =
      isPageStatus(answer.status) &&
      !answer.location &&
      (!how.isHidden || (steps.length > 0 && isPager(shape)));
    const echoed = [url, ...steps.slice(0, MAX_STEPS).map((step) => step.url)] as const;
    const news = [
      hasNewRecord(url, visit.records, memory),
      isRead && hasNewContent(echoed, answer, body, memory),
    ];
    // A page that was good is no worse for having nothing new at its next visit.
    const wasGood = memory.add([`visited ${key}`]).length === 0 && !memory.has(`barren ${key}`);
    const isGood = wasGood || news.includes(true);
    memory.add(tracesOf(url, shape));
    this.noteLinks(visit, (!isGood && doubt) || false);

    if (!isGood && doubt) this.blame(doubt, how, visit);
    if (!isGood || wasGood) return { isBarren: !isGood && (!!doubt || how.isHidden), revived: [] };
    if (doubt) memory.delete(`barren ${key}`);
    // The first query on a path is never in doubt, but speaks for those that follow it.
    else if (shape.query) this.yieldOf(shape.place + shape.query).fruitful ||= 1;
    const revived = [doubt, finder].flatMap((each) =>
      each && this.credit(each) ? each.shape.query : [],
    );
    return { isBarren: false, revived };
  }

  /** A failure, a busy server and a 304 say nothing of what is at a URL. */
  private tellsOfPage(visit: Visit, { status }: Answer): boolean {
    const isSilent = visit.error !== undefined || isTransientStatus(status) || status === 304;
    return visit.lease.mode === 'page' && !isSilent && !this.rules.retryOf(visit);
  }

  /** Notes what a page shows of its whole site. Tells whether it or a link of it may be in doubt, as only then is it read. */
  private matters({ lease, found, noindex }: Visit): boolean {
    const { experience } = this;
    const isStaging = !!noindex && has(lease, Role.seed);
    if (isStaging) experience.isStaging = true;
    const facets = this.shared.facets.shownBy(lease.url, found);
    for (const segment of [...repeatingSegments(lease.url, found), ...facets])
      if (!experience.growing.includes(segment) && experience.growing.length < MAX_GROWING)
        experience.growing.push(segment);
    return (
      isStaging ||
      !!this.shared.finders.peek(lease.key) ||
      mayBeInDoubt(lease, experience) ||
      // A style sheet's version, as in `site.css?v=2`, is on most pages of a static site.
      found.some((link) => link.url.includes('?') && !has(link, Role.embedded) && this.isOwn(link))
    );
  }

  private isOwn({ url }: Candidate): boolean {
    return originOf(url) === this.origin;
  }

  private doubtAbout(link: Candidate): Doubt | undefined {
    const doubt = doubtAbout(link, this.experience, this.memory);
    return doubt && !isAlwaysTaken(link.url, this.rules) ? doubt : undefined;
  }

  private parkedYieldsOf(entry: Entry): Yield[] {
    const { yields } = this.experience;
    const doubt = this.doubtAbout(entry);
    const wasGood = (): boolean =>
      entry.status !== undefined && !this.memory.has(`barren ${entry.key}`);
    if (!doubt || wasGood()) return [];
    const own = doubt.names.map((name) => yields[name]);
    if (own.every(isParked)) return own;
    // A link check gives no role to what only barren pages link to, and one try is enough for that.
    if (entry.roles === 0 && !isPager(doubt.shape) && own.every(isLuckless)) return own;
    return [doubt.siteWide === undefined ? undefined : yields[doubt.siteWide]].filter(isParked);
  }

  private blame(doubt: Doubt, how: Barrenness, { lease: { key }, records }: Visit): void {
    const { shape, names, siteWide } = doubt;
    const own = names.map((name) => this.yieldOf(name));
    const isNearEnd = how.isChain && !how.isHidden && own[0]!.run < NEAR_END_OF_CHAIN;
    // A page that shows records is revisited, or it would show them for ever.
    if (!isNearEnd && !records?.items.length) this.memory.add([`barren ${key}`]);
    for (const known of own) addBarren(known, weightOf(doubt, how, known), shape.path);
    const wide = siteWide === undefined ? undefined : this.yieldOf(siteWide);
    if (wide) addBarren(wide, siteWideWeightOf(weightOf(doubt, how, wide), how), shape.path);
  }

  /** Of several new values, the one with the best record gets the credit. Tells whether it was parked. */
  private credit({ names, shape }: Doubt): boolean {
    const all = names.map((name) => this.yieldOf(name));
    const best = Math.max(...all.map(shareOfFruitful));
    const credited = [
      all.filter((known) => shareOfFruitful(known) === best),
      this.experience.yields[shape.query] ?? [],
    ].flat();
    const wasParked = credited.some((known) => isParked(known) || isLuckless(known));
    credited.forEach(addFruitful);
    return wasParked;
  }

  private noteLinks({ found, answer }: Visit, finder: Doubt | false): void {
    const target = answer?.location ? keyOf({ url: answer.location }) : [];
    for (const key of found.map((link) => link.key).concat(target))
      if (this.shared.finders.get(key) === undefined) this.shared.finders.set(key, finder);
  }

  /** When there are too many, those that have cost the least are forgotten. */
  private yieldOf(name: string): Yield {
    const { yields } = this.experience;
    if (!Object.hasOwn(yields, name) && Object.keys(yields).length >= MAX_SHAPES) {
      const cheapest = Object.entries(yields).sort(
        ([, a], [, b]) => a.barren + a.fruitful - b.barren - b.fruitful,
      );
      for (const [forgotten] of cheapest.slice(0, MAX_SHAPES / 2)) delete yields[forgotten];
    }
    return (yields[name] ??= noYield());
  }
}
