import type { Piscina } from 'piscina';
import type { Analyser } from '../../library/analysis/analyser.js';
import type { Database } from '../../store/database.js';
import type { Content } from '../../text/format/markup.js';
import type { Auditor } from '../auditor.js';
import type { Background } from '../background.js';
import type { Page } from '../catalog/page.js';
import type { Reading, ReadingJob } from '../reader-worker.js';
import type { RecordTable } from '../record-table.js';

/** What the views read. */
export interface Sources {
  readonly dir: string;
  readonly catalog: Database;
  readonly library: Database;
  readonly background: Background;
  readonly auditor: Auditor;
  readonly recordTable: RecordTable;
  readonly readers: Piscina<ReadingJob, Reading>;
  /** Only to ask how far the analysis has come. */
  readonly analyser: Pick<Analyser, 'isUpToDate'>;
}

export interface View {
  readonly title: string;
  readonly body: Content;
  /** Whether the browser should keep asking for it, which only a cheap view can afford. */
  readonly isLive?: boolean;
  readonly status?: number;
}

type Panel = Pick<View, 'body' | 'isLive'>;

/** One side of what is known of a URL. */
export type Tab = (sources: Sources, page: Page, url: URL) => Panel | Promise<Panel>;

export type Changes = Readonly<Record<string, string | number | undefined>>;

/** A link with a query. An undefined value takes its name out. */
export function href(path: string, changes: Changes, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) query.delete(name);
    else query.set(name, String(value));
  }
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

/** 0 for anything but a whole number. */
export const numberIn = (query: URLSearchParams, name: string): number =>
  Number(/^\d{1,15}$/.exec(query.get(name) ?? '')?.[0] ?? 0);
