import { interruptible } from '../interruption.js';
import { recordsOfCrawl, type ScrapedRecord } from '../scrape/records.js';
import { withFolder } from '../store/folder.js';

interface Shape {
  /** Of all fields. */
  readonly names: readonly string[];
  readonly total: number;
}

/** The scraped records, read in short steps and on a connection of their own, so that no other request waits. */
export class RecordTable {
  private known: (Shape & { readonly version: string }) | undefined;

  constructor(private readonly dir: string) {}

  /** This takes a look at every record, once for each `version` of the crawl. */
  async shapeAt(version: string): Promise<Shape> {
    if (this.known?.version === version) return this.known;
    const names = new Set<string>();
    const total = await this.visit(Infinity, ({ fields }) => {
      for (const name of Object.keys(fields)) names.add(name);
    });
    this.known = { names: [...names], total, version };
    return this.known;
  }

  async slice(start: number, end: number): Promise<ScrapedRecord[]> {
    const records: ScrapedRecord[] = [];
    await this.visit(end, (record, at) => at >= start && records.push(record));
    return records;
  }

  /** Goes through the records before number `end`, and tells how many there were. */
  private visit(end: number, see: (record: ScrapedRecord, at: number) => void): Promise<number> {
    return withFolder(this.dir, async (db) => {
      let at = 0;
      for await (const record of interruptible(recordsOfCrawl(db))) {
        see(record, at);
        if (++at === end) break;
      }
      return at;
    });
  }
}
