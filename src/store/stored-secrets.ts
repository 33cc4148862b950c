import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mimeTypes } from '../on-demand.cjs';
import { headersAfterRedirect } from '../web/http/follow-redirects.js';
import { isPageStatus, mapHeaders, type Headers } from '../web/http/http.js';
import { variantOf, type QueuedRequest } from '../web/http/queued-request.js';
import { SecretKeeper } from '../web/http/secret-keeper.js';
import { isSecretHeader, withoutSecretHeaders } from '../web/http/secrets.js';
import type { Database } from './database.js';
import { fileNameOf } from './file-name.js';
import { noteOf, setNote } from './notes.js';
import { OWNER_ONLY } from './owner-only.js';
import { filesOf } from './read-only.js';
import { IS_SEED } from './roles.js';
import { pathOf } from './saved-pages.js';
import { siteGroups } from './site-groups.js';
import { moveFile } from './write-whole.js';

// Formats 1 and 2 of crawl.db took in secrets. This is the part of their migration that SQL cannot do.

const DONE = 'secrets-removed';

export const areSecretsRemoved = (db: Database): boolean => noteOf(db, DONE) !== undefined;

type Row = Record<
  'key' | 'location' | 'error' | 'redirects' | 'request' | 'file' | 'referrer',
  string | null
> & {
  readonly url: string;
  readonly status: number | null;
  readonly content_type: string | null;
};

/**
 * Takes secrets out of a folder's answers and URLs, once. It can be killed and run again.
 *
 * @param dir The folder, if its files may be renamed.
 */
export function removeStoredSecrets(db: Database, keepPrivate: () => void, dir?: string): void {
  if (areSecretsRemoved(db)) return;
  const secrets = new SecretKeeper();
  const seeds = `SELECT url FROM urls WHERE ${IS_SEED} AND redirects IS NULL ORDER BY id`;
  for (const url of db.values<string>(seeds)) secrets.hideInSeed(url);
  const headerNames = `SELECT DISTINCT field.key FROM urls, json_each(request, '$.headers') AS field WHERE request NOT NULL`;
  const hasKeys = [...db.values<string>(headerNames)].some(isSecretHeader);
  if (!secrets.isEmpty || hasKeys || siteGroups(db).some(({ notes }) => notes.credentials))
    keepPrivate();

  const hadEchoes = cleanResponses(db, secrets);
  if (!secrets.isEmpty || hasKeys)
    for (const id of db.ids('SELECT id FROM urls')) cleanUrl(db, id, secrets, dir);
  if (dir !== undefined && !secrets.isEmpty)
    for (const file of filesOf(join(dir, 'browse.db'))) rmSync(file, { force: true });
  setNote(db, DONE, 'yes');
  db.commit();
  // What a row held before stays in the file's free space.
  if (dir !== undefined && (hadEchoes || !secrets.isEmpty)) db.exec('VACUUM');
}

/** Tells whether any had a secret. */
function cleanResponses(db: Database, secrets: SecretKeeper): boolean {
  let hasChanged = false;
  for (const id of db.ids('SELECT id FROM responses')) {
    const json = db.value<string>('SELECT headers FROM responses WHERE id = ?', id)!;
    const kept = withoutSecretHeaders(JSON.parse(json) as Headers);
    const clean = JSON.stringify(mapHeaders(kept, (value) => secrets.hide(value)));
    if (clean === json) continue;
    db.stage('UPDATE responses SET headers = ? WHERE id = ?', clean, id);
    hasChanged = true;
  }
  return hasChanged;
}

/** A queued request keeps its own headers, as the program that queued it has no way to give them again. */
function cleanUrl(db: Database, id: number, secrets: SecretKeeper, dir: string | undefined): void {
  const row = db.get<Row>('SELECT * FROM urls WHERE id = ?', id)!;
  const hide = (text: string | null): string | null => text && secrets.hide(text);
  const url = secrets.hide(row.url);
  const redirects = (JSON.parse(row.redirects ?? 'null') as string[] | null)?.map(hide);
  const request = JSON.parse(row.request ?? '{}') as QueuedRequest;
  const headers =
    request.headers && headersAfterRedirect(request.headers, redirects?.[0] ?? url, url);
  const referrer = request.referrer && secrets.hide(request.referrer);
  db.stage(
    'UPDATE urls SET url = ?, key = ?, location = ?, error = ?, referrer = ?, redirects = ?, request = ?, file = ? WHERE id = ?',
    url,
    hide(row.key),
    hide(row.location),
    hide(row.error),
    hide(row.referrer),
    JSON.stringify(redirects) ?? null,
    row.request && JSON.stringify({ ...request, headers, referrer }),
    dir !== undefined && url !== row.url ? renamed(dir, row, url, request) : row.file,
    id,
  );
}

/** A file's name has the start of its URL's query. */
function renamed(
  dir: string,
  { file, status, content_type }: Row,
  url: string,
  request: QueuedRequest,
): string | null {
  if (!file?.startsWith('pages/')) return file;
  // The row of a page that is gone has the type of the error page.
  const type = (isPageStatus(status ?? 0) ? content_type : mimeTypes().lookup(file)) || '';
  const name = `pages/${fileNameOf(url, type, variantOf(request))}`;
  const [from, to] = [pathOf({ dir }, file), pathOf({ dir }, name)];
  if (existsSync(from)) {
    mkdirSync(dirname(to), { recursive: true, mode: OWNER_ONLY.folder });
    moveFile(from, to);
  }
  return name;
}
