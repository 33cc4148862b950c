import type { RecordChange } from '../frontier/events.js';
import { groupBy } from '../group-by.js';
import { clutterIn } from '../store/corpus.js';
import type { Fields } from '../store/records.js';
import { canonicalJson } from '../text/format/json.js';
import type { Shelf, Shelved } from './shelf.js';

/** A change, with the id of the page that shows it. */
export type Found = Omit<RecordChange, 'id' | 'at'> & { readonly page: number };

interface Held {
  readonly key: string | null;
  readonly page: number;
  readonly fields: Fields;
}

type View = (id: number) => Shelved | undefined;

/** The records of a page that count, each with its key. */
const entriesOf = (page: number, records: Shelved | undefined): Held[] =>
  records && !records.repeats
    ? records.items.map((fields, at) => ({ key: records.keys?.[at] ?? null, page, fields }))
    : [];

/** The keys that one page has gained, has lost or shows with other fields. */
function keysThatDiffer(old: readonly Held[], current: readonly Held[]): (string | null)[] {
  const [was, is] = [old, current].map(
    (all) => new Map(all.toReversed().map(({ key, fields }) => [key, JSON.stringify(fields)])),
  );
  return [...old, ...current].map(({ key }) => key).filter((key) => was!.get(key) !== is!.get(key));
}

/** Changes to the records on a shelf, and what they amount to for the crawl as a whole. */
export class Ledger {
  /** The pages that have been written to, as they were before. */
  private readonly touched = new Map<number, Shelved | undefined>();

  constructor(private readonly shelf: Shelf) {}

  /** Of two pages with the same text and records, the one with the plainer URL gives the rows. */
  put(id: number, records: Shelved): this {
    const { shelf } = this;
    const twin = shelf.holdersOf(records.digest ?? '').find((other) => other !== id);
    const isPlainer =
      twin === undefined ||
      (clutterIn(shelf.urlOf(id)) - clutterIn(shelf.urlOf(twin)) || id - twin) < 0;
    if (twin !== undefined && isPlainer) this.write(twin, { ...shelf.get(twin)!, repeats: id });
    this.write(id, { ...records, repeats: isPlainer ? undefined : twin });
    return this;
  }

  /**
   * What the writes so far have changed. A record that has only moved is not among them.
   *
   * @param isListing Whether records may move between this page and others.
   * @param ignored Text that counts as no change.
   */
  changes(isListing: (id: number) => boolean, ignored: readonly RegExp[]): Found[] {
    const { shelf, touched } = this;
    const after: View = (id) => shelf.get(id);
    const before: View = (id) => (touched.has(id) ? touched.get(id) : shelf.get(id));
    const contentOf = ({ fields }: Held): string => canonicalJson(fields, ignored);
    const pairs: [key: string | null, before?: Held, after?: Held][] = [];

    // Most records of a page that has changed are as they were, and need no look at other pages.
    const sides = [...touched.keys()].map((page) =>
      [before, after].map((view) => entriesOf(page, view(page))),
    );
    const keys = new Set(sides.flatMap(([old, current]) => keysThatDiffer(old!, current!)));
    const keyed = [0, 1].map((side) =>
      groupBy(
        sides.flatMap((both) => both[side]!.filter(({ key }) => key === null || keys.has(key))),
        ({ key }) => key,
      ),
    );
    for (const key of keys) {
      if (key === null) continue;
      const firsts = keyed.map((groups) =>
        groups.get(key)?.reduce((a, b) => (b.page < a.page ? b : a)),
      );
      // Of the pages that show one key, the first that was found speaks for it.
      const page = Math.min(...shelf.holdersOf(key).filter((id) => !touched.has(id)));
      const elsewhere = (): Held | undefined =>
        page < Infinity
          ? entriesOf(page, shelf.get(page)).find((held) => held.key === key)
          : undefined;
      const [was, is] = firsts.map((held) => (held && held.page < page ? held : elsewhere()));
      pairs.push([key.slice(key.indexOf('=') + 1), was, is]);
    }

    // Without a key, a record is known by its content, and on a page that is no listing also by that page.
    const identityOf = (held: Held): string =>
      `${isListing(held.page) ? '' : held.page} ${contentOf(held)}`;
    const unmatched = groupBy(keyed[0]!.get(null) ?? [], identityOf);
    const added = (keyed[1]!.get(null) ?? []).filter(
      (held) => !unmatched.get(identityOf(held))?.pop(),
    );
    const removed = groupBy([...unmatched.values()].flat(), ({ page }) => page);
    for (const held of added) {
      const isSingle = [before, after].every((view) => view(held.page)?.items.length === 1);
      pairs.push([null, isSingle ? removed.get(held.page)?.pop() : undefined, held]);
    }
    for (const held of [...removed.values()].flat()) pairs.push([null, held]);

    return pairs.flatMap(([key, was, is]) => {
      if (was && is && contentOf(was) === contentOf(is)) return [];
      const { page } = (is ?? was)!;
      const change = !was ? 'new' : is ? 'changed' : 'gone';
      const told = { ...(was && { before: was.fields }), ...(is && { after: is.fields }) };
      return { page, url: shelf.urlOf(page), key, change, ...told };
    });
  }

  private write(id: number, records: Shelved): void {
    if (!this.touched.has(id)) this.touched.set(id, this.shelf.get(id));
    this.shelf.put(id, records);
  }
}
