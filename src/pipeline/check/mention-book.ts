import { keyOf } from '../../frontier/candidate.js';
import type { LinkMention } from '../../web/mentions.js';
import { detached } from '../../web/resolve.js';
import type { Referrer } from './result.js';

/** A mention is these four numbers: its page, line, text and fragment. */
const WIDTH = 4;

/** Who names each URL. A site can have millions of links, so they are kept as numbers. */
export class MentionBook {
  private readonly targets = new Map<string, { readonly url: string; readonly rows: number[] }>();
  private readonly strings: string[] = [];
  private readonly numbers = new Map<string, number>();

  add(page: string, mentions: readonly LinkMention[]): void {
    const source = this.intern(page);
    for (const { link, line, text, fragment } of mentions) {
      const key = keyOf(link);
      let target = this.targets.get(key);
      if (!target) this.targets.set(key, (target = { url: link.url, rows: [] }));
      target.rows.push(source, line, this.intern(text), this.intern(fragment));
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
    const rows = this.targets.get(key)?.rows ?? [];
    const stringAt = (index: number): string => this.strings[rows[index] as number] as string;
    for (let at = 0; at < rows.length; at += WIDTH) {
      const referrer = { url: stringAt(at), line: rows[at + 1] as number, text: stringAt(at + 2) };
      yield [referrer, stringAt(at + 3)];
    }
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
