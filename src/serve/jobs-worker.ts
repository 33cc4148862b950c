import type { Root } from 'mdast';
import { audit, type Audit } from '../audit/audit.js';
import { Site } from '../audit/site.js';
import { savedContent } from '../library/analysis/saved-content.js';
import { namesIn, recordsOfCrawl, type ScrapedRecord } from '../scrape/records.js';
import { readFolder, withFolder } from '../store/folder.js';
import { savedPagesOf, type SavedFile, type SavedPages } from '../store/saved-pages.js';
import { markdownIn, sectionsOf } from '../text/corpus/sections.js';
import { parseMarkdown } from '../text/format/markdown.js';

// Work for one view that may take long, and so is done on a thread of its own.

/** Where in a page a link leads. */
export interface Target {
  readonly anchor: string | undefined;
  readonly heading: string | undefined;
}

interface ReadSection {
  readonly anchor: string | undefined;
  readonly isTarget: boolean;
  /** It starts with a term that it defines, which Markdown has no sign for. */
  readonly isDefinition: boolean;
  readonly markdown: Root;
}

export interface Reading {
  /** Those of one part of the page. */
  readonly sections: readonly ReadSection[];
  /** The number of the first section of each part, and the place among them of the part that is given. */
  readonly starts: readonly number[];
  readonly part: number;
}

/** In characters of Markdown. A browser is slow to lay out more at once. */
const PART_SIZE = 300_000;

/** The part of a page that holds the target, or else the section whose number is `from`. */
export function read(job: {
  saved: SavedPages;
  copy: SavedFile;
  target: Target;
  from: number;
}): Reading {
  const { anchor, heading } = job.target;
  const all = sectionsOf(savedContent(job.saved, job.copy).blocks, true);
  const texts = all.map(({ blocks }) => markdownIn(blocks));
  const starts: number[] = [];
  let size = Infinity;
  for (const [at, { length }] of texts.entries()) {
    if ((size += length) <= PART_SIZE) continue;
    starts.push(at);
    size = length;
  }
  // A section without an anchor of its own has that of the one above, and only its heading tells them apart.
  const named = all.findIndex(
    (each) => each.anchor === anchor && heading !== undefined && each.headings.at(-1) === heading,
  );
  const target =
    named >= 0 || anchor === undefined ? named : all.findIndex((each) => each.anchor === anchor);
  const part = Math.max(
    0,
    starts.findLastIndex((start) => start <= (job.from || target)),
  );
  const first = starts[part] ?? 0;
  const sections = all.slice(first, starts[part + 1]).map((section, at) => ({
    anchor: section.anchor,
    isTarget: first + at === target,
    isDefinition: section.blocks[0]?.term !== undefined,
    markdown: parseMarkdown(texts[first + at] ?? ''),
  }));
  return { sections, starts, part };
}

export const auditFolder = (dir: string): Promise<Audit> =>
  withFolder(dir, (db) =>
    audit(new Site(db, savedPagesOf(dir, db, 'main')), undefined, [], () => {}),
  );

export interface Records {
  readonly names: readonly string[];
  readonly total: number;
  readonly shown: readonly ScrapedRecord[];
}

export const records = ({
  dir,
  from,
  limit,
}: {
  dir: string;
  from: number;
  limit: number;
}): Records =>
  readFolder(dir, (db) => {
    const shown: ScrapedRecord[] = [];
    let total = 0;
    function* counted(): Iterable<ScrapedRecord> {
      for (const record of recordsOfCrawl(db)) {
        if (total++ >= from && shown.length < limit) shown.push(record);
        yield record;
      }
    }
    return { names: namesIn(counted()), total, shown };
  });
