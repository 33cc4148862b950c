import type { CheckedLink } from '../../src/check/result.js';
import { checkReport, type CheckFormat } from '../../src/terminal/output/check-reports.js';
import { noPaint } from '../../src/text/format/printable.js';
import type { CheckReport } from '../../src/check/report/report.js';
import { REMEDIES } from '../../src/terminal/hints.js';

export const SITE = 'https://site.test';

export const link = (url: string, rest: Partial<CheckedLink> = {}): CheckedLink => ({
  url,
  verdict: 'ok',
  reason: null,
  message: null,
  status: 200,
  statusText: 'OK',
  contentType: 'text/html; charset=utf-8',
  contentLength: 2048,
  lastModified: null,
  redirects: [],
  warnings: [],
  referrers: [],
  ...rest,
});

export const NOT_FOUND = {
  verdict: 'broken',
  reason: 'status',
  message: '404 Not Found',
  status: 404,
  statusText: 'Not Found',
} as const;

const from = (path: string, line: number, text: string) => ({ url: SITE + path, line, text });

export const reportOf = (links: CheckedLink[], known: string[] = []): CheckReport => ({
  targets: [`${SITE}/`],
  links,
  known: new Set(known),
  elapsed: 1234,
  remedies: REMEDIES,
});

/** One link of each severity. The baseline also has a link that has since been mended. */
export const SAMPLE = reportOf(
  [
    link(`${SITE}/`, { contentLength: 900, lastModified: 'Tue, 03 Mar 2026 10:00:00 GMT' }),
    link(`${SITE}/gone`, {
      ...NOT_FOUND,
      referrers: [from('/b', 3, ''), from('/a', 120, 'Guide')],
    }),
    link(`${SITE}/old`, { ...NOT_FOUND, referrers: [from('/a', 7, 'Archive')] }),
    link(`${SITE}/listed`, NOT_FOUND),
    link('https://other.test/', {
      verdict: 'blocked',
      reason: 'status',
      message: '403 Forbidden',
      status: 403,
      referrers: [from('/b', 9, 'Partner')],
    }),
    link(`${SITE}/moved`, {
      contentLength: 10_000,
      redirects: [{ url: `${SITE}/moved`, status: 301, location: `${SITE}/new` }],
      warnings: [{ kind: 'permanent-redirect', message: 'moved for good' }],
      referrers: [from('/b', 5, 'News')],
    }),
    link(`${SITE}/later`, {
      verdict: 'skipped',
      reason: 'limit',
      message: 'not reached',
      status: null,
      contentType: null,
      contentLength: null,
      referrers: [from('/a', 1, 'Later')],
    }),
  ],
  [`${SITE}/old`, `${SITE}/`],
);

/** A report with `text` wherever a page, a server or the user has a say. */
export const reportWith = (text: string): CheckReport => ({
  ...reportOf([
    link(text, {
      ...NOT_FOUND,
      message: text,
      statusText: text,
      contentType: text,
      lastModified: text,
      redirects: [{ url: text, status: 301, location: text }],
      referrers: [{ url: text, line: 1, text }],
    }),
  ]),
  targets: [text],
});

export const render = (format: CheckFormat, report: CheckReport): string =>
  [...checkReport(format, report, noPaint)].join('');
