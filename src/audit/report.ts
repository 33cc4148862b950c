import { FIRST_FEW } from '../check/report/report.js';
import { tablePage } from '../check/report/table-page.js';
import { groupBy } from '../group-by.js';
import { csvRows } from '../text/format/csv.js';
import { count, plural } from '../text/format/figures.js';
import { groupText, jsonOf, oneLine, toJson, type Paint } from '../text/format/printable.js';
import type { Audit } from './audit.js';
import { RULES } from './rules.js';

export const AUDIT_FORMATS = ['text', 'json', 'jsonl', 'csv', 'html'] as const;

const totals = ({ summary }: Audit): string =>
  `${plural(summary.errors, 'error')}, ${plural(summary.warnings, 'warning')}`;

export const auditSummary = (audit: Audit): string =>
  `${plural(audit.summary.pages, 'page')}: ${totals(audit)}`;

/** A line for each reason. */
export const notRunLines = ({ notRun }: Audit): string[] =>
  [...groupBy(notRun, ({ reason }) => reason)].map(
    ([reason, rules]) =>
      `Not checked (${rules.map(({ rule }) => rule).join(', ')}): ${oneLine(reason)}`,
  );

function* auditText(audit: Audit, paint: Paint): Iterable<string> {
  for (const [name, found] of groupBy(audit.findings, ({ rule }) => rule)) {
    const { severity, advice } = RULES[name];
    const examples = found
      .slice(0, FIRST_FEW)
      .map(
        ({ url, message, related: [other] }) =>
          `${url} ${message}${other && !message.includes(other) ? ` (see ${other})` : ''}`,
      );
    const more =
      found.length > FIRST_FEW
        ? [`and ${count(found.length - FIRST_FEW)} more, which --format csv, json and html list`]
        : [];
    yield groupText(
      `${paint(severity === 'error' ? 'red' : 'yellow', severity)}  ${paint('bold', name)} (${count(found.length)}): ${advice}`,
      [...examples, ...more],
    );
  }
  for (const line of notRunLines(audit)) yield `${paint('dim', line)}\n`;
  yield `${paint(audit.summary.errors > 0 ? 'red' : 'green', auditSummary(audit))}\n`;
}

export function auditReport(
  format: (typeof AUDIT_FORMATS)[number],
  audit: Audit,
  dir: string,
  paint: Paint,
): Iterable<string> {
  const { summary, findings, notRun } = audit;
  switch (format) {
    case 'text':
      return auditText(audit, paint);
    case 'json':
      return [
        `{"summary":${toJson(summary)},"notRun":${toJson(notRun)},"findings":`,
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
    case 'html':
      return tablePage({
        kind: 'Audit',
        subject: dir,
        title: totals(audit),
        notes: [plural(summary.pages, 'page'), ...notRunLines(audit)],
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
