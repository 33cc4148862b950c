import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

export interface Options {
  readonly site: string | undefined;
  readonly apps: string | undefined;
  readonly runs: number;
  readonly slowRuns: number;
  readonly pages: number;
  /** Whether --only lets a contender or scenario run. */
  readonly wants: (name: string) => boolean;
}

function count(flag: string, value: string, least: number): number {
  const number = Number(value.replaceAll(/[,_]/g, ''));
  if (Number.isInteger(number) && number >= least) return number;
  throw new Error(`--${flag} needs a whole number of at least ${least}, not "${value}"`);
}

/** `choices` holds each part's names for --only, which takes all the words that follow it. */
export function parse(choices: Record<string, readonly string[]>): Options & { parts: string[] } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      site: { type: 'string' },
      apps: { type: 'string' },
      runs: { type: 'string', default: '5' },
      'slow-runs': { type: 'string', default: '1' },
      pages: { type: 'string', default: '1000000' },
      only: { type: 'string', multiple: true },
    },
  });
  const all = Object.keys(choices);
  const named = positionals.filter((word) => all.includes(word));
  const others = positionals.filter((word) => !all.includes(word));
  if (others.length > 0 && !values.only) {
    throw new Error(`no part is called "${others[0]}"; there are ${all.join(', ')}`);
  }
  const only = [...(values.only ?? []), ...others].flatMap((word) => word.split(','));
  const wants = (name: string): boolean => only.length === 0 || only.includes(name);
  const known = (named.length > 0 ? named : all).flatMap((part) => choices[part]!);
  const unknown = only.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Error(`--only has no "${unknown}"; there are ${known.join(', ') || 'no names here'}`);
  }
  // npm runs scripts in the package's folder, wherever it was called.
  const path = (typed?: string): string | undefined =>
    typed && resolve(process.env.INIT_CWD ?? '.', typed);
  return {
    parts: named.length > 0 ? named : all.filter((p) => !values.only || choices[p]!.some(wants)),
    site: path(values.site),
    apps: path(values.apps),
    runs: count('runs', values.runs, 1),
    slowRuns: count('slow-runs', values['slow-runs'], 1),
    pages: count('pages', values.pages, 1000),
    wants,
  };
}
