import { Subject } from 'rxjs';
import { markDuplicates } from '../library/duplicates/mark-duplicates.js';
import { has, Role } from '../store/roles.js';
import { mainText } from '../text/main-text/index.js';
import { RULES, type Evidence, type Need, type Rule } from './rules.js';
import type { Site } from './site.js';

export type RuleName = keyof typeof RULES;

interface Finding {
  readonly rule: RuleName;
  readonly severity: Rule['severity'];
  readonly url: string;
  readonly message: string;
  readonly related: readonly string[];
}

export interface Audit {
  readonly summary: { readonly pages: number; readonly errors: number; readonly warnings: number };
  /** By rule, worst first. */
  readonly findings: readonly Finding[];
  /** Rules that could not run, or not on everything. */
  readonly notRun: readonly { readonly rule: RuleName; readonly reason: string }[];
}

/** For each need, what to tell the user if it is not met. */
const NEEDS: Record<Need, (evidence: Evidence) => string | false> = {
  'saved pages': ({ site }) =>
    site.pages.every(({ facts }) => !facts) && 'no page is saved; crawl without --no-save',
  sitemap: ({ site }) =>
    site.urls.every(({ isInSitemap }) => !isInSitemap) &&
    'no sitemap was read; crawl with --sitemap',
  'complete crawl': ({ site }) =>
    !site.isComplete &&
    'the crawl has not read every page; finish it, without --depth or --max-pages',
  'earlier crawl': ({ earlier }) => !earlier && 'give an earlier crawl folder with --against',
};

export async function audit(
  site: Site,
  earlier: Site | undefined,
  ignored: readonly RuleName[],
  warn: (message: string) => void,
): Promise<Audit> {
  const copies = new Map<string, string[]>();
  const texts = new Subject<{ url: string; mainText: string }>();
  texts.pipe(markDuplicates()).subscribe(({ url, duplicateOf }) => {
    if (duplicateOf)
      copies
        .set(duplicateOf, copies.get(duplicateOf) ?? [])
        .get(duplicateOf)
        ?.push(url);
  });
  await site.read(warn, (page, html) => {
    if (ignored.includes('duplicate-content') || !site.isIndexable(page)) return;
    const { text } = mainText(html, site.saved.selectors);
    texts.next({ url: page.url, mainText: text });
  });
  await earlier?.read(warn);

  const evidence = { site, earlier, copies };
  const notRun: Audit['notRun'][number][] = [];
  const rules = (Object.entries(RULES) as [RuleName, Rule][]).filter(
    ([rule]) => !ignored.includes(rule),
  );
  const groups = rules.map(([rule, { severity, needs = [], find }]): Finding[] => {
    const reason = needs.map((need) => NEEDS[need](evidence)).find(Boolean);
    if (reason) notRun.push({ rule, reason });
    return reason
      ? []
      : [...find(evidence)].map(([url, message, related = []]) => ({
          rule,
          severity,
          url,
          message,
          related,
        }));
  });
  if (!ignored.includes('broken-link') && site.urls.every((url) => !has(url, Role.embedded))) {
    notRun.push({
      rule: 'broken-link',
      reason: 'images, styles and scripts were not fetched; crawl with --assets',
    });
  }

  const isError = (group: readonly Finding[]): number => Number(group[0]?.severity === 'error');
  const findings = groups.sort((a, b) => isError(b) - isError(a) || b.length - a.length).flat();
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return {
    summary: { pages: site.pages.length, errors, warnings: findings.length - errors },
    findings,
    notRun,
  };
}
