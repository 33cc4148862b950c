import type { Audit } from '../../audit/audit.js';
import { auditSummary, notRunLines } from '../../audit/report.js';
import { RULES } from '../../audit/rules.js';
import { groupBy } from '../../group-by.js';
import { count } from '../../text/format/figures.js';
import { FIRST_FEW, groupText, type Paint } from '../../text/format/printable.js';
import { REMEDIES } from '../hints.js';

export function* auditText(audit: Audit, paint: Paint): Iterable<string> {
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
  for (const line of notRunLines(audit, REMEDIES)) yield `${paint('dim', line)}\n`;
  yield `${paint(audit.summary.errors > 0 ? 'red' : 'green', auditSummary(audit))}\n`;
}
