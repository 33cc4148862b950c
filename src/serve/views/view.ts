import type { Analyser } from '../../analysis/analyser.js';
import type { Remedies } from '../../errors.js';
import type { Database } from '../../store/database.js';
import type { Content } from '../../text/format/markup.js';
import type { Threads } from '../../threads.js';
import type { Background } from '../background.js';
import type { UrlDetails } from '../catalog/details.js';
import type { jobs } from '../reader-worker.js';
import type { RecordTable } from '../record-table.js';

/** What only the command line can say, since it knows the flags. */
export interface Wording {
  readonly remedies: Remedies;
  /** Why a URL was skipped, and the flag that would take it in. */
  readonly adviceFor: (reason: string, pronoun: 'it') => string;
}

/** What the views read. */
export interface Sources extends Wording {
  readonly dir: string;
  readonly catalog: Database;
  readonly library: Database;
  readonly background: Background;
  readonly recordTable: RecordTable;
  readonly readers: Threads<typeof jobs>;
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

/** One tab of the view of a URL. */
export type Tab = (sources: Sources, page: UrlDetails, url: URL) => Panel | Promise<Panel>;

/** New values for the parameters of a query. An undefined one removes its parameter. */
export type QueryChanges = Readonly<Record<string, string | number | undefined>>;

/** A link to `path`, whose query is `base` with the changes made. */
export function href(path: string, changes: QueryChanges, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) query.delete(name);
    else query.set(name, String(value));
  }
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

/** A query parameter as a whole number. It is 0 if the parameter is missing or anything else. */
export const numberIn = (query: URLSearchParams, name: string): number =>
  Number(/^\d{1,15}$/.exec(query.get(name) ?? '')?.[0] ?? 0);

/** What is sent for a request. */
export interface Answer {
  readonly status?: number;
  readonly type: string;
  readonly body: string | AsyncIterable<Buffer | string>;
  readonly headers?: Readonly<Record<string, string>>;
}
