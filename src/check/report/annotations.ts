import { dirname, relative, resolve, sep } from 'node:path';
import type { Annotated, Annotation, Place } from '../../text/format/annotations.js';
import { count } from '../../text/format/figures.js';
import { FIRST_FEW } from '../../text/format/printable.js';
import { gitTopOf } from '../markdown-files.js';
import type { CheckedLink } from '../result.js';
import {
  findingOf,
  incompleteNote,
  listedReferrers,
  onPages,
  problemsOf,
  severityOf,
  type CheckReport,
} from './report.js';

const RULES: Readonly<Record<string, string>> = {
  'broken-link': 'A link leads nowhere',
  'missing-anchor': 'A link names an anchor that its page lacks',
  blocked: 'A site does not let a robot check a link',
  failing: 'A link to another site was good lately, and fails for now',
  'permanent-redirect': 'A link has moved for good',
  'soft-404': 'A missing page seems to answer with a success',
  scheme: 'A link has a scheme that visitors cannot open',
  'certificate-chain': 'A site leaves out its intermediate certificate',
};

function ruleOf({ verdict, reason, warnings }: CheckedLink): string {
  if (verdict === 'broken') return reason === 'fragment' ? 'missing-anchor' : 'broken-link';
  return verdict === 'blocked' ? verdict : warnings[0]!.kind;
}

function inRepository({ url, line }: Place): Place {
  if (/^https?:\/\//.test(url)) return { url, line };
  const top = gitTopOf(dirname(url)) ?? '.';
  return { url: relative(top, resolve(url)).replaceAll(sep, '/'), line };
}

/** One for each line that is to be mended, but only one for a cause that many lines share. */
export function annotationsOf(report: CheckReport): Annotated {
  function annotate(link: CheckedLink, places: readonly Place[], remark?: string): Annotation {
    const severity = severityOf(link, report);
    const [first = { url: link.url }, ...rest] = places.map(inRepository);
    const known = severity === 'known' ? ' (known)' : '';
    return {
      rule: ruleOf(link),
      level: severity === 'broken' ? 'error' : severity === 'warning' ? severity : 'note',
      message: `${link.url}: ${findingOf(link)}${known}${remark ? ` (${remark})` : ''}`,
      places: [first, ...rest],
    };
  }
  const { alike, single } = problemsOf(report);
  const annotations = [
    ...alike.map((links) => {
      const places = links.slice(0, FIRST_FEW).flatMap(({ referrers }) => referrers[0] ?? []);
      const remark = `and ${count(links.length - 1)} more like it; ${report.remedies.allReferrers}`;
      return annotate(links[0]!, places, remark);
    }),
    ...single.flatMap((link) => {
      const { listed, pages } = listedReferrers(link, report);
      if (pages || listed.length === 0)
        return annotate(link, listed, pages ? onPages(pages, report) : undefined);
      const lines = new Map(listed.map((place) => [`${place.line} ${place.url}`, place]));
      return Array.from(lines.values(), (place) => annotate(link, [place]));
    }),
  ];
  const incomplete = incompleteNote(report);
  return { annotations, describe: (rule) => RULES[rule]!, notes: incomplete ? [incomplete] : [] };
}
