import { hash } from 'node:crypto';
import type { Database } from '../../store/database.js';
import type { Yield } from './yield.js';

/** What a crawl has learned of one host's URLs. It is plain JSON. */
export interface Experience {
  /** By shape. */
  readonly yields: Record<string, Yield>;
  /** The segments by which its paths keep growing. */
  readonly growing: string[];
  /** Its seed says `noindex`, so that tag tells none of its pages apart. */
  isStaging?: boolean;
}

/** Where a frontier keeps its experience, and the texts that it has seen, each as a hash. */
export interface Memory {
  has(text: string): boolean;
  /** Gives those of them that are new. */
  add(texts: readonly string[]): string[];
  delete(text: string): void;
  load(host: string): Experience | undefined;
  /** It may go on changing, and is stored as it is at the next commit. */
  save(host: string, experience: Experience): void;
}

const hashOf = (text: string): number => parseInt(hash('md5', text).slice(0, 13), 16);

/** Past this, all is forgotten. Pages then look new, which costs requests but no page. */
const MAX_REMEMBERED = 2 ** 20;

export class HeapMemory implements Memory {
  private readonly seen = new Set<number>();
  private readonly hosts = new Map<string, Experience>();

  has(text: string): boolean {
    return this.seen.has(hashOf(text));
  }

  add(texts: readonly string[]): string[] {
    if (this.seen.size > MAX_REMEMBERED) this.seen.clear();
    return texts.filter((text) => this.seen.size < this.seen.add(hashOf(text)).size);
  }

  delete(text: string): void {
    this.seen.delete(hashOf(text));
  }

  load(host: string): Experience | undefined {
    return this.hosts.get(host);
  }

  save(host: string, experience: Experience): void {
    this.hosts.set(host, experience);
  }
}

export class SqliteMemory implements Memory {
  private readonly unsaved = new Map<string, Experience>();

  constructor(private readonly db: Database) {}

  has(text: string): boolean {
    return this.db.value('SELECT 1 FROM seen WHERE hash = ?', hashOf(text)) !== undefined;
  }

  add(texts: readonly string[]): string[] {
    const hashes = texts.map(hashOf);
    const sql = 'INSERT OR IGNORE INTO seen SELECT value FROM json_each(?) RETURNING hash';
    this.db.begin();
    const rows = this.db.all<{ hash: number }>(sql, JSON.stringify(hashes));
    const added = new Set(rows.map((row) => row.hash));
    return texts.filter((_, at) => added.has(hashes[at]!));
  }

  delete(text: string): void {
    this.db.stage('DELETE FROM seen WHERE hash = ?', hashOf(text));
  }

  load(host: string): Experience | undefined {
    const json = this.db.value<string>('SELECT experience FROM hosts WHERE origin = ?', host);
    return json === undefined ? undefined : (JSON.parse(json) as Experience);
  }

  save(host: string, experience: Experience): void {
    this.unsaved.set(host, experience);
  }

  /** Called before each commit. */
  flush(): void {
    for (const [host, experience] of this.unsaved)
      this.db.stage('INSERT OR REPLACE INTO hosts VALUES (?, ?)', host, JSON.stringify(experience));
    this.unsaved.clear();
  }
}
