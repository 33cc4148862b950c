import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { OWNER_ONLY } from '../store/owner-only.js';
import { writeWhole } from '../store/write-whole.js';
import { sha256OfFile } from '../web/http/body.js';

const FILE = '.rxcrawl-export';
const LINE = /^([\w-]{22}) (.+)$/gm;

export const digestOfFile = (path: string): string => sha256OfFile(path).slice(0, 22);

/**
 * What exports have written into a folder: a line for each file, with its digest and its name. The
 * line is added before the file is put in place, so that a kill leaves no file unaccounted for.
 */
export class Manifest {
  private readonly path: string;
  private readonly digests = new Map<string, string[]>();
  private hasGrown = false;

  constructor(
    folder: string,
    private readonly isPrivate: boolean,
  ) {
    this.path = join(folder, FILE);
    const text = existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
    for (const [, digest, name] of text.matchAll(LINE))
      this.digests.set(name!, [...this.digestsOf(name!), digest!]);
  }

  digestsOf(name: string): readonly string[] {
    return this.digests.get(portable(name)) ?? [];
  }

  names(): string[] {
    return Array.from(this.digests.keys(), (name) => name.replaceAll('/', sep));
  }

  /** @param place Puts the file there. Until it has, the one that it replaces counts as well. */
  add(name: string, digest: string, place: () => void): void {
    if (!this.digestsOf(name).includes(digest)) {
      const mode = this.isPrivate ? OWNER_ONLY.file : undefined;
      // The line end comes first, as the last line may have been cut off.
      appendFileSync(this.path, `\n${digest} ${portable(name)}`, { mode });
      this.hasGrown = true;
    }
    place();
    this.digests.set(portable(name), [digest]);
  }

  /** Writes the list anew, without the lines that later ones have outdated. */
  close(): void {
    if (!this.hasGrown && !(this.isPrivate && this.digests.size > 0)) return;
    const lines = [...this.digests].flatMap(([name, all]) =>
      all.map((each) => `${each} ${name}\n`),
    );
    const write = (temp: string): void => writeFileSync(temp, lines.join(''));
    writeWhole(this.path, dirname(this.path), write, this.isPrivate);
  }
}

const portable = (name: string): string => name.replaceAll(sep, '/');
