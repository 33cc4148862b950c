// How each crawler is set up and started. Each runs in an empty folder, with the seed as last word.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execute, fromCondaForge, fromNpm } from '../support/install.js';
import { RXCRAWL } from '../support/measure.js';

const [CRAWLEE, SPIDER, SCRAPY] = ['3.18.1', '0.0.157', '2.14.2'];

export interface Ready {
  readonly version: string;
  readonly command: readonly string[];
}

export interface Contender {
  readonly name: string;
  /** What to install if `prepare` fails. */
  readonly needs: string;
  readonly saves?: boolean;
  readonly isSlow?: boolean;
  readonly exitCodes?: readonly number[];
  prepare(): Ready;
}

const script = (name: string): string => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

function installed([program, ...start]: string[], flags: string): Ready {
  const version = /\d+\.[\d.]+/.exec(execute(program!, [...start, '--version']))?.[0] ?? '';
  return { version, command: [program!, ...start, ...flags.split(' ')] };
}

/** The script is copied to where its imports resolve. */
function onNode(name: string, version: string, packages: string[]): Ready {
  const exact = packages.map((one) => `${one}@${version}`);
  const copy = join(fromNpm(`${name}-${version}`, exact), 'crawl.mjs');
  fs.copyFileSync(script(`${name}.mjs`), copy);
  return { version, command: [process.execPath, copy] };
}

function scrapy(): Ready {
  const dir = fromCondaForge('scrapy', SCRAPY);
  return { version: SCRAPY, command: [join(dir, 'bin/python'), script('scrapy_site.py')] };
}

const OURS = 'crawl -c 16 --host-concurrency 16';
const WGET = '--no-config --quiet --recursive --level=inf --no-hsts';
// wget2's --follow-tags only adds to its list, so the other tags are named to leave `a`.
const NOT_A =
  'applet,area,audio,bgsound,body,embed,form,frame,iframe,img,input,link,meta,object,script,source,table,td,th,track,video';
/** Both wgets end with 8 after any 404. */
const WGET_EXITS = [0, 8];

export const CONTENDERS: readonly Contender[] = [
  {
    name: 'rxcrawl',
    needs: 'a build (npm run build)',
    prepare: () => installed(RXCRAWL, `${OURS} --no-save`),
  },
  {
    name: 'spider-rs',
    needs: 'npm, on x64 Linux with glibc',
    prepare: () =>
      onNode('spider-rs', SPIDER, ['@spider-rs/spider-rs', '@spider-rs/spider-rs-linux-x64-gnu']),
  },
  {
    name: 'rxcrawl-save',
    needs: 'a build (npm run build)',
    saves: true,
    prepare: () => installed(RXCRAWL, OURS),
  },
  {
    name: 'wget',
    needs: 'wget (apt-get install wget)',
    saves: true,
    exitCodes: WGET_EXITS,
    prepare: () => installed(['wget'], `${WGET} --follow-tags=a`),
  },
  {
    name: 'wget2',
    needs: 'wget2 (apt-get install wget2)',
    saves: true,
    exitCodes: WGET_EXITS,
    prepare: () => installed(['wget2'], `${WGET} --max-threads=16 --ignore-tags=${NOT_A}`),
  },
  {
    name: 'crawlee',
    needs: 'npm',
    isSlow: true,
    prepare: () => onNode('crawlee', CRAWLEE, ['@crawlee/cheerio']),
  },
  { name: 'scrapy', needs: 'micromamba', isSlow: true, prepare: scrapy },
];
