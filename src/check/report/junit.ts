import { escapeMarkup } from '../../text/format/markup.js';
import { oneLine } from '../../text/format/printable.js';
import { isProblem, type CheckedLink } from '../result.js';
import {
  findingOf,
  listedReferrers,
  onPages,
  severityOf,
  type CheckReport,
  type Severity,
} from './report.js';

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`)
    .join('');

const isSkip = (severity: Severity): boolean => ['known', 'blocked', 'skipped'].includes(severity);

/** It repeats the finding, since some CI systems show the body and not the `message`. */
function details(link: CheckedLink, report: CheckReport): string {
  const { listed, pages } = listedReferrers(link, report);
  const places = listed.map(
    ({ url, line, text }) => `${url}, line ${line}${text && `: "${text}"`}`,
  );
  return escapeMarkup(
    [findingOf(link), ...(pages ? [onPages(pages)] : []), ...places].map(oneLine).join('\n'),
  );
}

function outcome(link: CheckedLink, report: CheckReport): string {
  const severity = severityOf(link, report);
  const message = findingOf(link);
  if (severity === 'broken') {
    const type = link.reason ?? severity;
    return `<failure${attributes({ message, type })}>${details(link, report)}</failure>`;
  }
  const skip = isSkip(severity)
    ? `<skipped${attributes({ message: `${severity}: ${message}` })}/>`
    : '';
  return isProblem(link) ? `${skip}<system-out>${details(link, report)}</system-out>` : skip;
}

export function* junitReport(report: CheckReport): Iterable<string> {
  const severities = report.links.map((link) => severityOf(link, report));
  const totals = {
    tests: severities.length,
    failures: severities.filter((severity) => severity === 'broken').length,
    errors: 0,
    time: (report.elapsed / 1000).toFixed(3),
  };
  const skipped = severities.filter(isSkip).length;

  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes({ name: 'rxcrawl check', ...totals })}>\n`;
  yield `  <testsuite${attributes({ name: report.targets.join(' '), ...totals, skipped })}>\n`;
  for (const link of report.links) {
    const names = attributes({ classname: 'links', name: link.url });
    yield `    <testcase${names}>${outcome(link, report)}</testcase>\n`;
  }
  yield '  </testsuite>\n</testsuites>\n';
}
