import { createRequire } from 'node:module';
import type * as Sqlite from '@photostructure/sqlite';
import { codeOf, FatalError, messageOf } from '../errors.js';
import { shielded } from '../threads.js';

export type SqlValue = string | number | Uint8Array | null;

/** A kind of database file. Migration N takes version N to N + 1; the first makes the tables. */
export interface Format {
  /** Tells our files from other programs'. */
  readonly applicationId: number;
  readonly migrations: readonly string[];
}

/** A CommonJS bundle has no `import.meta`, and finds packages from its own place. */
const HERE = import.meta.url || __filename;

/** SQLite's result codes, by their numbers. */
const CODES: Readonly<Record<number, string>> = {
  5: 'SQLITE_BUSY',
  10: 'SQLITE_IOERR',
  11: 'SQLITE_CORRUPT',
  13: 'SQLITE_FULL',
  26: 'SQLITE_CORRUPT',
};

/** The driver's `all` and `iterate` drop the code, and SQLite has only its general one for a damaged header. */
const WORDS: readonly (readonly [RegExp, string])[] = [
  [/^database is locked/, 'SQLITE_BUSY'],
  [/^disk I\/O/, 'SQLITE_IOERR'],
  [/disk is full/, 'SQLITE_FULL'],
  [
    /malformed$|^malformed database|not a database|corrupt|file format|vtable constructor/,
    'SQLITE_CORRUPT',
  ],
];

const resultCodeOf = (error: unknown): string | undefined =>
  CODES[(error as { errcode: number }).errcode & 0xff] ??
  WORDS.find(([words]) => words.test(messageOf(error)))?.[1];

const IF_FULL = '. If the disk is full, make room and run the same command again';

const ADVICE: Readonly<Record<string, string>> = {
  SQLITE_FULL: IF_FULL,
  SQLITE_IOERR: IF_FULL,
  SQLITE_CORRUPT: '. It is damaged: restore it from a copy, or use another folder',
};

export const isDamage = (error: unknown): boolean => codeOf(error) === 'SQLITE_CORRUPT';

/** The path of the connection that met the damage, if the error is such. */
export const damagedFile = (error: unknown): string | undefined =>
  isDamage(error) ? (error as { path: string }).path : undefined;

/** SQLite takes no host in a URI, so that of a share (`\\server\share`) goes in the path. */
export const readOnlyUri = ({ host, pathname }: URL): string =>
  `file://${host && `//${host}`}${pathname}?mode=ro`;

/** A SQLite file whose statements are prepared once, and whose errors say what is wrong and have a `code`. */
export class Database {
  private readonly connection: Sqlite.DatabaseSyncInstance;
  private readonly statements = new Map<string, Sqlite.StatementSyncInstance>();
  private readonly streaming = new Set<Sqlite.StatementSyncInstance>();
  private inTransaction = false;
  private isWriter = false;

  constructor(
    readonly path: string,
    { readOnly = false, wait = 10_000, uri = path } = {},
  ) {
    // Loaded here, so that a crawl in memory never pays for the native module.
    const load = (): unknown => createRequire(HERE)('@photostructure/sqlite');
    const { DatabaseSync } = shielded(load) as typeof Sqlite;
    this.connection = this.attempt(() => new DatabaseSync(uri, { readOnly, timeout: wait }));
  }

  /** How many migrations the file still needs. Refuses another program's file, and a newer one. */
  versionsBehind({ applicationId, migrations }: Format): number {
    const isEmpty = this.value('SELECT count(*) FROM sqlite_schema') === 0;
    if (!isEmpty && this.value('PRAGMA application_id') !== applicationId) {
      throw new FatalError(`${this.path} is not a database of rxcrawl's`);
    }
    const version = this.value<number>('PRAGMA user_version') ?? 0;
    if (version > migrations.length) {
      throw new FatalError(
        `${this.path} has format ${version}, from a newer rxcrawl; this one reads up to format ` +
          `${migrations.length}. Upgrade rxcrawl`,
      );
    }
    return migrations.length - version;
  }

  /** Makes the file ready for writing, in the latest version of its format. */
  migrate(format: Format): void {
    const isBehind = this.versionsBehind(format) > 0;
    // A commit survives a kill of the process without waiting for the disk.
    this.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    this.isWriter = true;
    if (!isBehind) return;
    this.begin();
    const { migrations, applicationId } = format;
    // Asked again, since another process may have got there first.
    for (const sql of migrations.slice(migrations.length - this.versionsBehind(format)))
      this.exec(sql);
    this.exec(
      `PRAGMA application_id = ${applicationId}; PRAGMA user_version = ${migrations.length}`,
    );
    this.commit();
  }

  /** Reads a table, or else the whole file, and throws if that is damaged. */
  verify(table?: string): void {
    if (this.value(`PRAGMA main.quick_check(${table ?? 1})`) !== 'ok')
      throw this.explain(new Error('database disk image is malformed'), 'SQLITE_CORRUPT');
  }

  exec(sql: string): void {
    this.attempt(() => this.connection.exec(sql));
  }

  /** Adds a function of one text to this connection's SQL. */
  define(name: string, compute: (text: string) => string): void {
    this.connection.function(name, { deterministic: true }, compute);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.attempt(() => this.statement(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.attempt(() => this.statement(sql).all(...values) as Row[]);
  }

  /** Streams the rows of a query. */
  *rows<Row>(sql: string, ...values: SqlValue[]): Generator<Row> {
    // The driver's iterator does not keep its statement alive, and crashes if that is collected.
    const statement = this.attempt(() => this.connection.prepare(sql));
    this.streaming.add(statement);
    try {
      const rows = this.attempt(() => statement.iterate(...values)) as Generator<Row>;
      const guarded: Iterator<Row> = {
        next: () => this.attempt(() => rows.next()),
        return: () => this.attempt(() => rows.return(undefined)),
      };
      yield* { [Symbol.iterator]: () => guarded };
    } finally {
      this.streaming.delete(statement);
    }
  }

  /** The first column of the first row; undefined for none, or for NULL. */
  value<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(sql, ...values) ?? {})[0] ?? undefined;
  }

  /** The column `id` of a query. As one JSON text, many rows cost a fraction of what objects do. */
  ids(sql: string, ...values: SqlValue[]): number[] {
    return JSON.parse(
      this.value<string>(`SELECT json_group_array(id) FROM (${sql})`, ...values) ?? '[]',
    ) as number[];
  }

  /** Streams the first column of a query. */
  *values<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Generator<Value> {
    for (const row of this.rows<Record<string, Value>>(sql, ...values)) {
      yield Object.values(row)[0] as Value;
    }
  }

  /** Writes within the open transaction, beginning one if need be. Returns the last new row's id. */
  stage(sql: string, ...values: SqlValue[]): number {
    this.begin();
    return Number(this.attempt(() => this.statement(sql).run(...values)).lastInsertRowid);
  }

  begin(): void {
    if (!this.inTransaction) this.exec('BEGIN IMMEDIATE');
    this.inTransaction = true;
  }

  commit(): void {
    if (this.inTransaction) this.exec('COMMIT');
    this.inTransaction = false;
  }

  /** Drops what is not committed. */
  close(): void {
    shielded(() => this.closeNow());
  }

  private closeNow(): void {
    if (!this.connection.isOpen) return;
    // The driver keeps a connection alive until its statements are garbage collected. So what
    // closing should do is done here: free the write lock, and move the log into the main file.
    try {
      if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
      if (this.isWriter)
        this.connection.exec('PRAGMA busy_timeout = 0; PRAGMA main.wal_checkpoint(TRUNCATE)');
    } catch {
      // As on a full disk. The log stays, and the next to open the file reads it.
    }
    this.connection.close();
  }

  private statement(sql: string): Sqlite.StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }

  private attempt<Result>(work: () => Result): Result {
    try {
      return shielded(work);
    } catch (error) {
      throw this.explain(error);
    }
  }

  private explain(cause: unknown, code = resultCodeOf(cause)): FatalError {
    const { path } = this;
    const message = `cannot use ${path}: ${messageOf(cause)}${ADVICE[code ?? ''] ?? ''}`;
    return Object.assign(new FatalError(message, { cause }), { code, path });
  }
}
