import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FatalError, messageOf } from '../errors.js';
import type { TextOptions } from '../text/main-text/selectors.js';
import { writeWhole } from './write-whole.js';

// They have a file of their own, since a running crawl may have locked crawl.db, and library.db may be deleted at any time.
const FILE = 'selectors.json';
const VERSION = 1;

const selector = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

/** The `--content` and `--drop` that a crawl folder remembers. */
export function storedSelectors(dir: string): TextOptions {
  const path = join(dir, FILE);
  if (!existsSync(path)) return {};
  try {
    const text = readFileSync(path, 'utf8').trim();
    const { version, content, drop } = JSON.parse(text) as Record<string, unknown>;
    if (Number(version) > VERSION) throw new Error('a newer rxcrawl wrote it');
    return { content: selector(content), drop: selector(drop) };
  } catch (error) {
    throw new FatalError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/** Replaces the selectors that are given. An empty one is forgotten. */
export function storeSelectors(dir: string, given: TextOptions): void {
  if (given.content === undefined && given.drop === undefined) return;
  const stored = storedSelectors(dir);
  const content = selector(given.content ?? stored.content);
  const drop = selector(given.drop ?? stored.drop);
  if (content === stored.content && drop === stored.drop) return;
  const json = `${JSON.stringify({ version: VERSION, content, drop })}\n`;
  const { mode } = statSync(join(dir, 'crawl.db'), { throwIfNoEntry: false }) ?? {};
  writeWhole(join(dir, FILE), dir, (temp) => writeFileSync(temp, json, { mode }));
}
