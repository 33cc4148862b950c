import { keyOf } from '../frontier/candidate.js';
import { detached } from '../web/url/resolve.js';
import type { LinkMention } from './mentions.js';
import type { Referrer } from './result.js';

/** A mention is a row of numbers. `next` is the following row of the same URL, or 0. */
const Column = { page: 0, line: 1, text: 2, fragment: 3, next: 4 } as const;
const WIDTH = 5;
const ROWS_A_BLOCK = 8192;

interface Target {
  readonly url: string;
  readonly first: number;
  last: number;
}

/** The pages that link to each URL. A site can have millions of links, so they are kept as numbers, off the heap. */
export class MentionIndex {
  private readonly targets = new Map<string, Target>();
  private readonly blocks: Uint32Array[] = [];
  private rows = 0;
  private readonly strings: string[] = [];
  private readonly numbers = new Map<string, number>();

  add(page: string, mentions: readonly LinkMention[]): void {
    const source = this.intern(page);
    for (const { link, line, text, fragment } of mentions) {
      const row = ++this.rows;
      this.write(row, Column.page, source);
      this.write(row, Column.line, line);
      this.write(row, Column.text, this.intern(text));
      this.write(row, Column.fragment, this.intern(fragment));

      const key = keyOf(link);
      const target = this.targets.get(key);
      if (target) {
        this.write(target.last, Column.next, row);
        target.last = row;
      } else {
        this.targets.set(key, { url: link.url, first: row, last: row });
      }
    }
  }

  has(key: string): boolean {
    return this.targets.has(key);
  }

  *urls(): Iterable<[key: string, url: string]> {
    for (const [key, { url }] of this.targets) yield [key, url];
  }

  /** Each place that names a URL, with the fragment that it asks for. */
  *mentionsOf(key: string): Iterable<[Referrer, fragment: string]> {
    for (let row = this.targets.get(key)?.first; row; row = this.read(row, Column.next)) {
      const url = this.stringAt(row, Column.page);
      const text = this.stringAt(row, Column.text);
      yield [{ url, line: this.read(row, Column.line), text }, this.stringAt(row, Column.fragment)];
    }
  }

  private write(row: number, column: number, value: number): void {
    const index = Math.floor(row / ROWS_A_BLOCK);
    const block = (this.blocks[index] ??= new Uint32Array(ROWS_A_BLOCK * WIDTH));
    block[(row % ROWS_A_BLOCK) * WIDTH + column] = value;
  }

  private read(row: number, column: number): number {
    return this.blocks[Math.floor(row / ROWS_A_BLOCK)]![(row % ROWS_A_BLOCK) * WIDTH + column]!;
  }

  private stringAt(row: number, column: number): string {
    return this.strings[this.read(row, column)]!;
  }

  private intern(text: string): number {
    let number = this.numbers.get(text);
    if (number === undefined) {
      const copy = detached(text);
      number = this.strings.push(copy) - 1;
      this.numbers.set(copy, number);
    }
    return number;
  }
}
