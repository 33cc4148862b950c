import type { Observable } from 'rxjs';
import { UsageError } from '../errors.js';
import type { OpenFrontier, Rules } from '../frontier/frontier.js';
import { memoryFrontier } from '../frontier/storage/memory.js';
import type { StoredBody } from '../store/body-store.js';
import { fileStore } from '../store/file-store.js';
import { PageThread } from '../store/page-thread.js';
import type { Http } from '../web/http/http.js';
import { nodeHttp } from '../web/http/node/adapter.js';
import { agentToken } from '../web/robots/robots.js';
import { Scope } from '../web/url/scope.js';
import { Session } from '../web/http/session.js';
import type { Settings } from './options.js';
import { Scanner } from './scanner.js';

/** All that one subscription to a crawl holds open. */
export interface Run {
  readonly settings: Settings;
  readonly frontier: OpenFrontier;
  readonly rules: Rules;
  readonly session: Session;
  /** The name that robots rules know this crawler by. */
  readonly agent: string;
  readonly scanner: Scanner;
  readonly save: (page: StoredBody, dir: string | undefined) => Observable<string>;
  readonly close: () => void;
}

export function startRun(settings: Settings): Run {
  const { proxy, insecure, resolve, allowPrivate, assets } = settings;
  const scope = new Scope(settings.scope);
  const agent = agentToken(settings.userAgent);

  // The session and the adapter can refuse their settings, so they come before the frontier.
  const guard = allowPrivate ? undefined : scope.seedHosts;
  const spoolDir = settings.frontier?.spoolDir;
  const web = settings.http ? undefined : nodeHttp({ proxy, insecure, resolve, guard, spoolDir });
  const http = settings.http ?? (web?.http as Http);
  const wrapped = settings.wrapHttp?.(http) ?? http;
  const session = new Session((request) => send(request), scope, settings);
  const rules = { ...settings, scope, hasCredentials: () => session.hasCredentials };
  const frontier = (settings.frontier ?? memoryFrontier()).open(rules);
  const send: Http = frontier.fence?.(wrapped) ?? wrapped;

  // Not on a fake web, which may run in virtual time.
  const thread = web && new PageThread({ assets, agent });

  return {
    settings,
    frontier,
    rules,
    session,
    agent,
    scanner: new Scanner({ assets, agent }, settings.defaultEncoding, thread),
    save(page, dir) {
      const store = settings.store ?? (dir === undefined ? frontier.store : fileStore(dir));
      if (!store)
        throw new UsageError(
          'savePage() needs a folder, or a crawl with a sqliteFrontier or a clusterFrontier',
        );
      return store.save(page, thread);
    },
    close() {
      web?.close();
      thread?.close();
      frontier.close();
    },
  };
}
