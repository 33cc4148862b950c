import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { CACHE_VERSION, type CacheEntry, type LinkCache } from '../../check/cache.js';
import { isHtmlFile, isMarkdownFile } from '../../check/markdown-files.js';
import { messageOf, UsageError } from '../../errors.js';
import { writeWhole } from '../../store/write-whole.js';
import { readUserFile, readUserText } from './user-file.js';

type Warn = (message: string) => void;

const TIME = z.number().min(0).max(8e15);
const ENTRY = z.object({
  goodAt: TIME,
  status: z.number(),
  moved: z.object({ status: z.number(), location: z.string() }).optional(),
  failingSince: TIME.optional(),
});
const FILE = z.object({
  version: z.literal(CACHE_VERSION),
  links: z.record(z.string().regex(/^[\da-f]+$/), ENTRY),
});

/** The entries of `check --cache FILE`. A file that is missing or damaged has none. */
export function readLinkCache(path: string, warn: Warn): Map<string, CacheEntry> {
  // As after `check --cache README.md docs`, where the flag has taken a target for its value.
  if (isMarkdownFile(path) || isHtmlFile(path))
    throw new UsageError(`--cache needs a file of its own, such as .links.json, and not ${path}`);
  const text = existsSync(path) ? readUserText(path) : '';
  if (text.trim() === '') return new Map();
  const version = Number(/^\s*\{\s*"version":\s*(\d+)\s*,/.exec(text)?.[1]);
  if (version > CACHE_VERSION)
    throw new UsageError(
      `${path} has format ${version}, from a newer rxcrawl. Upgrade rxcrawl, or give --cache another file`,
    );
  try {
    return new Map(Object.entries(FILE.parse(JSON.parse(text)).links));
  } catch {
    // It may be some other file of the user's.
    const kept = `${path}.damaged`;
    writeWhole(kept, dirname(path), (temp) => writeFileSync(temp, readUserFile(path)));
    warn(`${path} is damaged or no cache, so it is made again. What it held is in ${kept}`);
    return new Map();
  }
}

/** A cache that cannot be written costs only time, so it does not fail the check. */
export function writeLinkCache(path: string, cache: LinkCache, warn: Warn): void {
  try {
    writeWhole(path, dirname(path), (temp) => writeFileSync(temp, cache.toString()));
  } catch (error) {
    warn(messageOf(error));
  }
}
