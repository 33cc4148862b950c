import { shapeName } from '../web/url/shape.js';
import type { Database } from './database.js';

/** URLs of one shape that were skipped as barren. */
export interface ParkedShape {
  readonly shape: string;
  urls: number;
  readonly example: string;
}

/** Counts barren URLs by their shape. */
export class ParkedShapes {
  private readonly byName = new Map<string, ParkedShape>();

  add(url: string): void {
    const shape = shapeName(url);
    const known = this.byName.get(shape) ?? { shape, urls: 0, example: url };
    known.urls++;
    this.byName.set(shape, known);
  }

  /** The largest first. */
  list(): ParkedShape[] {
    return [...this.byName.values()].sort((a, b) => b.urls - a.urls);
  }
}

export const IS_PARKED = `(state = 'skipped' OR unread) AND reason = 'barren'`;

export function parkedShapes(urls: Iterable<string>): ParkedShape[] {
  const shapes = new ParkedShapes();
  for (const url of urls) shapes.add(url);
  return shapes.list();
}

export const parkedShapesOf = (db: Database): ParkedShape[] =>
  parkedShapes(db.values<string>(`SELECT url FROM urls WHERE ${IS_PARKED}`));
