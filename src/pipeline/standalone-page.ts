import { of } from 'rxjs';
import { UsageError } from '../errors.js';
import { extraLease, requestFor, type Lease } from '../frontier/lease.js';
import { crawlRules } from '../frontier/rules/rules.js';
import { taskOf, visitContext, type Page, type Services, type Task } from '../operators/task.js';
import { fileStore } from '../store/body-store.js';
import { fetchOf } from '../web/fetch.js';
import { followRedirects } from '../web/http/follow-redirects.js';
import type { HttpResponse } from '../web/http/http.js';
import { agentToken } from '../web/robots/robots.js';
import { SecretKeeper } from '../web/http/secret-keeper.js';
import { Scope } from '../web/url/scope.js';
import { Scanner } from './scanner.js';
import { settingsOf, type EngineOptions } from './settings.js';
import { warningsOnce } from './warnings.js';
import { PdfReader } from '../web/pdf/pdf-reader.js';

/** Gives a function that makes pages for the operators from responses that no crawl has fetched. */
export function standalonePages(
  options: EngineOptions,
): <Data>(
  lease: Partial<Lease> & { url: string; data?: Data },
  response: HttpResponse,
) => Page<Data> {
  const settings = settingsOf(options);
  const { assets, maxSize, defaultEncoding, scheduler } = settings;
  const agent = agentToken(settings.userAgent);
  const shared: Omit<Services, 'http'> = {
    secrets: new SecretKeeper(),
    rules: crawlRules({
      ...settings,
      scope: new Scope('all'),
      hasCredentials: () => false,
      isLoggedInAt: () => false,
    }),
    agent,
    routes: false,
    maxSize,
    defaultEncoding,
    scanner: new Scanner({ assets, agent }, defaultEncoding, undefined),
    pdfs: new PdfReader(),
    warn: warningsOnce(),
    fetchAlso({ url, request }) {
      if (!options.http)
        throw new UsageError('fetchAlso() needs an "http" for a page that is in no crawl');
      const lease = extraLease(url, scheduler.now(), { request, method: request?.method ?? 'GET' });
      return followRedirects(requestFor(lease, 0, maxSize), options.http);
    },
    wants: settings.wants,
    save(page, dir) {
      const store = settings.store ?? (dir === undefined ? undefined : fileStore(dir));
      if (!store) throw new UsageError('savePage() needs a folder for a page that is in no crawl');
      return store.save(page);
    },
  };
  return <Data>(fields: Partial<Lease> & { url: string }, response: HttpResponse) => {
    const lease = extraLease(fields.url, scheduler.now(), { mode: 'page', ...fields });
    const services = { ...shared, http: () => of(response) };
    const task = taskOf(visitContext(lease, services)) as Task<Data>;
    return { ...task, ...fetchOf(lease.url, response, defaultEncoding) };
  };
}
