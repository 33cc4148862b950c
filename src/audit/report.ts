import type { Remedies } from '../errors.js';
import { groupBy } from '../group-by.js';
import { githubCommands, sarifLog } from '../text/format/annotations.js';
import { csvRows } from '../text/format/csv.js';
import { plural } from '../text/format/figures.js';
import { FIRST_FEW, jsonOf, oneLine, toJson } from '../text/format/printable.js';
import { tablePage } from '../text/format/table-page/table-page.js';
import type { Audit, RuleName } from './audit.js';
import { RULES } from './rules.js';

export const AUDIT_FORMATS = ['text', 'json', 'jsonl', 'csv', 'html', 'github', 'sarif'] as const;

const totals = ({ summary }: Audit): string =>
  `${plural(summary.errors, 'error')}, ${plural(summary.warnings, 'warning')}`;

export const auditSummary = (audit: Audit): string =>
  `${plural(audit.summary.pages, 'page')}: ${totals(audit)}`;

const notRunOf = ({ notRun }: Audit, remedies: Remedies): { rule: string; reason: string }[] =>
  notRun.map(({ rule, reason, remedy }) => ({
    rule,
    reason: remedy ? `${reason}. ${remedies[remedy]}` : reason,
  }));

/** A line for each reason. */
export const notRunLines = (audit: Audit, remedies: Remedies): string[] =>
  [...groupBy(notRunOf(audit, remedies), ({ reason }) => reason)].map(
    ([reason, rules]) =>
      `Not checked (${rules.map(({ rule }) => rule).join(', ')}): ${oneLine(reason)}`,
  );

export function auditReport(
  format: Exclude<(typeof AUDIT_FORMATS)[number], 'text'>,
  audit: Audit,
  dir: string,
  remedies: Remedies,
): Iterable<string> {
  const { summary, findings } = audit;
  switch (format) {
    case 'json':
      return [
        `{"summary":${toJson(summary)},"notRun":${toJson(notRunOf(audit, remedies))},"findings":`,
        ...jsonOf(findings, format),
        '}\n',
      ];
    case 'jsonl':
      return jsonOf(findings, format);
    case 'csv':
      return csvRows([
        ['rule', 'severity', 'url', 'message', 'related'],
        ...findings.map(({ rule, severity, url, message, related }) => [
          rule,
          severity,
          url,
          message,
          related.join(' '),
        ]),
      ]);
    case 'github':
    case 'sarif':
      return (format === 'github' ? githubCommands : sarifLog)({
        annotations: findings.map(({ rule, severity, url, message, related }) => ({
          rule,
          level: severity,
          message: `${url} ${message}. ${RULES[rule].advice}`,
          places: [{ url }, ...related.slice(0, FIRST_FEW).map((other) => ({ url: other }))],
        })),
        describe: (rule) => RULES[rule as RuleName].advice,
        notes: notRunLines(audit, remedies),
      });
    case 'html':
      return tablePage({
        kind: 'Audit',
        subject: dir,
        title: totals(audit),
        notes: [plural(summary.pages, 'page'), ...notRunLines(audit, remedies)],
        noun: 'finding',
        severities: ['error', 'warning'],
        columns: { rank: 'Severity', status: 'Rule', url: 'URL', places: 'Related' },
        rows: findings.map(({ rule, severity, url, message, related }) => ({
          severity,
          bar: rule,
          status: rule,
          url: oneLine(url),
          finding: oneLine(`${message}. ${RULES[rule].advice}`),
          referrers: related.map((other) => [oneLine(other)]),
        })),
      });
  }
}
