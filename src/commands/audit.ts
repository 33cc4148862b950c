import { audit, type Audit, type RuleName } from '../audit/audit.js';
import { AUDIT_FORMATS, auditReport, auditSummary, notRunLines } from '../audit/report.js';
import { RULES } from '../audit/rules.js';
import { isDisallowed, Site } from '../audit/site.js';
import { FatalError } from '../errors.js';
import type { Database } from '../store/database.js';
import { withFolder } from '../store/folder.js';
import { withLibrary } from '../terminal/analysis.js';
import { defineCommand, FOUND_FAULTS } from '../terminal/command.js';
import { choice, DIR_FLAG, optional, repeated } from '../terminal/flags/flags.js';
import { text } from '../terminal/flags/values.js';
import { REMEDIES } from '../terminal/hints.js';
import { auditText } from '../terminal/summary/audit-text.js';

export const command = defineCommand({
  flags: {
    dir: DIR_FLAG,
    against: optional('An earlier crawl folder, to find pages that are lost or newly hidden', text),
    format: choice('Report', AUDIT_FORMATS),
    ignore: repeated('A rule to leave out', rulesIn),
    'fail-on': choice('Exit 1 on a finding of this severity or worse', [
      'error',
      'warning',
      'never',
    ]),
  },
  examples: [
    ['--format html > audit.html', 'A report to browse'],
    ['--ignore missing-description --fail-on warning', 'For CI'],
    ['-o new --against old', 'After a relaunch'],
  ],

  async run({ dir, against, format, ignore, 'fail-on': failOn }, terminal) {
    const result = await withSite(dir, (site) => {
      // That robots.txt now shuts a whole site is the very thing for a comparison to find.
      if (site.pages.length === 0 && !(against && site.urls.some(isDisallowed)))
        throw new FatalError(`nothing to audit: ${dir} holds no HTML page`);
      const ignored = ignore.flat();
      const run = (earlier?: Site): Promise<Audit> => {
        const auditWith = (library?: Database): Promise<Audit> =>
          audit(site, library, earlier, ignored, terminal.warn);
        const needsTexts =
          !ignored.includes('duplicate-content') && site.pages.some(({ file }) => file);
        return needsTexts ? withLibrary(dir, terminal, auditWith) : auditWith();
      };
      return against === undefined ? run() : withSite(against, run);
    });
    await terminal.print(
      format === 'text'
        ? auditText(result, terminal.paintFor('stdout'))
        : auditReport(format, result, dir, REMEDIES),
    );
    if (format !== 'text') terminal.tell(...notRunLines(result, REMEDIES), auditSummary(result));
    const { errors, warnings } = result.summary;
    const failing = { error: errors, warning: errors + warnings, never: 0 }[failOn];
    return failing > 0 ? FOUND_FAULTS : 0;
  },
});

const withSite = (dir: string, use: (site: Site) => Promise<Audit>): Promise<Audit> =>
  withFolder(dir, (db) => use(new Site(dir, db)));

function rulesIn(list: string): RuleName[] {
  const names = list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = names.find((name) => !Object.hasOwn(RULES, name));
  if (unknown) throw new Error(`"${unknown}" is not one of ${Object.keys(RULES).join(', ')}`);
  return names as RuleName[];
}
