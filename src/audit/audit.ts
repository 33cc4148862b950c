import type { Database } from '../store/database.js';
import { NEEDS, type Shortfall } from './needs.js';
import { originalsOf } from './originals.js';
import { RULES, type Rule } from './rules.js';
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
  /** Grouped by rule: errors before warnings, and then the rules with the most findings first. */
  readonly findings: readonly Finding[];
  /** Rules that could not run, or not on everything. */
  readonly notRun: readonly (Shortfall & { readonly rule: RuleName })[];
}

/** @param library The site's, up to date. Only the rule on duplicate content needs it. */
export async function audit(
  site: Site,
  library: Database | undefined,
  earlier: Site | undefined,
  ignored: readonly RuleName[],
  warn: (message: string) => void,
): Promise<Audit> {
  await site.read(warn, library);
  await earlier?.read(warn);

  const originals = library ? await originalsOf(site, library) : new Map<string, string>();
  const evidence = { site, earlier, originals };
  const notRun: Audit['notRun'][number][] = [];
  const rules = (Object.entries(RULES) as [RuleName, Rule][]).filter(
    ([rule]) => !ignored.includes(rule),
  );
  const groups = rules.map(([rule, { severity, needs, find }]) => {
    const unmet = needs.flatMap((need): Shortfall | [] => NEEDS[need](evidence) || []);
    const blocker = unmet.find(({ stopsRule }) => stopsRule);
    notRun.push(...(blocker ? [blocker] : unmet).map((shortfall) => ({ rule, ...shortfall })));
    return (blocker ? [] : find(evidence)).flatMap(([{ url }, fault]): Finding[] => {
      if (!fault) return [];
      const [message, related] = typeof fault === 'string' ? [fault, []] : fault;
      return [{ rule, severity, url, message, related }];
    });
  });

  const isError = (group: readonly Finding[]): number => Number(group[0]?.severity === 'error');
  const findings = groups.sort((a, b) => isError(b) - isError(a) || b.length - a.length).flat();
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return {
    summary: { pages: site.pages.length, errors, warnings: findings.length - errors },
    findings,
    notRun,
  };
}
