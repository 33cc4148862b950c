// How a shape of URL has paid off so far, and what follows from that.

export interface Yield {
  /** Visits that brought something, and those that did not. */
  fruitful: number;
  barren: number;
  /** The weight of the barren visits since the last fruitful one. */
  run: number;
  /** The path of the last barren visit. */
  lastPath?: string;
  /** URLs that were skipped since the last sample, and how many samples there have been. */
  skipped: number;
  samples: number;
}

/** How much one barren visit adds to a run. */
export const WEIGHT = {
  /** A chain cannot be sampled, and a list of ids may have long gaps. */
  patient: 1,
  /** Paths that keep growing, and a chain that asks not to be indexed. */
  wary: 5,
  /** A set of parameters across a site. */
  siteWide: 10,
  usual: 20,
} as const;

/** The run at which a shape is parked: 5 usual visits, or 100 patient ones. */
const PARKED_AT = 100;
/** Each page that a shape has brought buys it this much more, up to a bound. */
const [CREDIT, MAX_CREDIT] = [10, 200];
const FIRST_SAMPLE = 3;

export const noYield = (): Yield => ({ fruitful: 0, barren: 0, run: 0, skipped: 0, samples: 0 });

export const isParked = (known: Yield | undefined): known is Yield =>
  !!known && known.run >= PARKED_AT + Math.min(CREDIT * known.fruitful, MAX_CREDIT);

/** It has been tried, and has never brought anything. */
export const isLuckless = (known: Yield | undefined): known is Yield =>
  !!known && known.fruitful === 0 && known.barren > 0;

/** The intervals grow, so that a shape without end costs only the logarithm of its URLs. */
export const isSampleDue = ({ skipped, samples }: Yield): boolean =>
  skipped >= FIRST_SAMPLE * 3 ** samples;

export const shareOfFruitful = ({ fruitful, barren }: Yield): number =>
  (fruitful + 1) / (fruitful + barren + 2);

export function addFruitful(known: Yield): void {
  Object.assign(known, { fruitful: known.fruitful + 1, run: 0, skipped: 0, samples: 0 });
}

export function addBarren(known: Yield, weight: number, path: string): void {
  Object.assign(known, { barren: known.barren + 1, run: known.run + weight, lastPath: path });
}
