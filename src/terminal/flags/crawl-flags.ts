import { DEFAULTS } from '../../defaults.js';
import { UsageError } from '../../errors.js';
import type { EngineOptions } from '../../pipeline/settings.js';
import { isEncoding } from '../../web/http/decode.js';
import { SCOPE_MODES } from '../../web/url/scope.js';
import { untilGrown } from '../click-and-scroll.js';
import { withRemedy } from '../hints.js';
import { parseSeed } from '../input/seed-url.js';
import { readUserText } from '../input/user-file.js';
import type { Terminal } from '../terminal.js';
import {
  choice,
  DIR_FLAG,
  optional,
  repeated,
  toggle,
  withDefault,
  type Flag,
  type Values,
} from './flags.js';
import {
  duration,
  formField,
  header,
  pattern,
  positiveDuration,
  size,
  text,
  wholeNumber,
} from './values.js';

function encoding(label: string): string {
  if (!isEncoding(label)) throw new Error(`"${label}" is not an encoding that browsers know`);
  return label;
}

/** How one URL is requested. */
export const REQUEST_FLAGS = {
  timeout: withDefault('For one whole response', positiveDuration, `${DEFAULTS.timeout / 1000}s`),
  retries: withDefault(
    'After a network error, 408, 429 or 5xx',
    wholeNumber(0),
    `${DEFAULTS.retries}`,
  ),
  'max-size': withDefault(
    'For one body, on the wire and decoded',
    size,
    `${DEFAULTS.maxSize / 2 ** 20}mb`,
  ),
  'default-encoding': optional('For pages that declare none; else it is detected', encoding),
  'user-agent': withDefault('What the crawler calls itself', text, DEFAULTS.userAgent),
  header: repeated(`"Name: value", sent to the seeds' sites only`, header, { alias: 'H' }),
  cookies: optional('Cookie file, in Netscape format', readUserText),
  login: optional('The page with a password form, to log in at', parseSeed),
  field: repeated('NAME=VALUE for that form; NAME=env:VAR reads a variable', formField),
  proxy: repeated('http, https or socks5 URL, taken in turn; else the proxy variables hold', text),
  insecure: toggle('Accept any TLS certificate'),
  'allow-private': toggle('Let public seeds lead to private addresses'),
  'no-robots': toggle('Ignore robots.txt, and robots meta tags and headers'),
  'no-robots-meta': toggle('Ignore robots meta tags and headers, but obey robots.txt'),
  render: toggle("Run each page's scripts in Chromium, and not only a script shell's"),
  'no-render': toggle('Take pages as the server sends them, script shells too'),
  'no-sandbox': toggle('Let shells be rendered where Chromium has no sandbox, as under root'),
  'wait-for': optional('Render, and take a page once this CSS selector matches', text),
  click: optional('Render, and click what matches until the page stops growing', text),
  scroll: toggle('Render, and scroll until the page stops growing'),
  chromium: optional('The browser that renders; else the one on the PATH', text),
};

/** The flags of every command that fetches. */
export const FETCH_FLAGS = {
  depth: optional('Links from a seed; 0 is the seeds alone', wholeNumber(0), { alias: 'd' }),
  'max-pages': optional('Distinct URLs to fetch; the rest stay queued', wholeNumber(0)),
  'max-time': optional('Stop cleanly after this long, such as 30s or 2h', positiveDuration),
  scope: choice('How far from the seeds', SCOPE_MODES),
  include: repeated('Only pages whose URL matches this regular expression', pattern),
  exclude: repeated('No URL that matches this regular expression', pattern),
  always: repeated('Take URLs that match, even if they look like actions or traps', pattern),
  'strip-param': repeated('Drop the query parameters whose name matches', pattern),
  sitemap: toggle("Also take URLs from the sites' sitemaps"),
  'follow-logout': toggle('Take logout links too, though logged in'),
  concurrency: withDefault('Requests at once', wholeNumber(1), `${DEFAULTS.concurrency}`, {
    alias: 'c',
  }),
  'host-concurrency': withDefault(
    'Requests at once to one host',
    wholeNumber(1),
    `${DEFAULTS.hostConcurrency}`,
  ),
  delay: withDefault('Least time between requests to one host', duration, `${DEFAULTS.delay}`),
  'outage-wait': withDefault(
    'How long to wait for a host that stops answering',
    duration,
    `${DEFAULTS.outageWait / 60_000}m`,
  ),
  ...REQUEST_FLAGS,
};

/** `check` has no use for these, as it checks every asset. */
export const ASSET_FLAGS = {
  assets: toggle('Also fetch images, styles, scripts and fonts'),
  'asset-host': repeated('Take assets from other hosts that match', pattern),
};

/** What is scraped from each page. */
export const SELECT_FLAGS = {
  select: repeated('NAME=CSS: the text of what matches; CSS@attr, an attribute', text),
  each: optional('One record for each match of this CSS selector', text),
  key: optional('The --select field that identifies a record', text),
};

export const PIPELINE_FLAG = optional(
  'Run the pipeline that this TypeScript or JavaScript file exports',
  text,
);

/** For each flag that forgets stored ones, those that it forgets. */
export const FORGETS = {
  'no-include': ['include'],
  'no-exclude': ['exclude'],
  'no-always': ['always'],
  'no-strip-param': ['strip-param'],
  'no-proxy': ['proxy'],
  'no-render': ['render', 'wait-for', 'click', 'scroll'],
  'no-ignore-text': ['ignore-text'],
  'no-select': ['each', 'select', 'key'],
} as const;

export const RESUME_FLAGS: Readonly<Record<string, Flag<boolean>>> = Object.fromEntries(
  Object.entries(FORGETS).map(([name, forgotten]) => [
    name,
    name === 'no-render'
      ? REQUEST_FLAGS[name]
      : toggle(`Forget the stored ${forgotten.map((each) => `--${each}`).join(', ')}`),
  ]),
);

export const CRAWL_FLAGS = {
  dir: DIR_FLAG,
  input: optional('File of seed URLs, one a line; - is standard input', text),
  format: choice('Output', ['text', 'jsonl', 'csv', 'json']),
  pipeline: PIPELINE_FLAG,
  'ignore-text': repeated('Text that never counts as a change, such as a clock', pattern),
  ...SELECT_FLAGS,
  keep: repeated('Follow all, but save and print only URLs that match', pattern),
  'no-save': toggle('Keep the database, but no page files'),
  index: toggle('Analyse pages for search and the rest as they come'),
  'retry-failed': toggle('Fetch again what failed in earlier runs'),
  force: toggle('Take a change of a whole site as real, and not as an outage'),
  ...ASSET_FLAGS,
  ...FETCH_FLAGS,
  ...RESUME_FLAGS,
};

export function fetchOptions(
  flags: Values<typeof FETCH_FLAGS> & Partial<Values<typeof ASSET_FLAGS>>,
  terminal: Terminal,
): EngineOptions {
  return {
    followsLogout: flags['follow-logout'],
    depth: flags.depth,
    maxPages: flags['max-pages'],
    maxTime: flags['max-time'],
    scope: flags.scope,
    include: flags.include,
    exclude: flags.exclude,
    always: flags.always,
    stripParams: flags['strip-param'],
    assets: flags.assets,
    assetHosts: flags['asset-host'],
    sitemap: flags.sitemap,
    concurrency: flags.concurrency,
    hostConcurrency: flags['host-concurrency'],
    delay: flags.delay,
    outageWait: flags['outage-wait'],
    ...requestOptions(flags, terminal),
  };
}

export const asksForRender = (flags: Values<typeof REQUEST_FLAGS>): boolean =>
  flags.render || flags.scroll || (flags['wait-for'] ?? flags.click) !== undefined;

export function requestOptions(
  flags: Values<typeof REQUEST_FLAGS>,
  { warn, io }: Terminal,
): EngineOptions {
  const { 'wait-for': waitFor, chromium, click, scroll, timeout, login, field } = flags;
  if ((login === undefined) !== (field.length === 0)) {
    throw new UsageError(
      '--login and --field go together: --login URL --field username=me --field password=env:PASSWORD',
    );
  }
  function filled([name, value]: [string, string]): [string, string] {
    const variable = /^env:(.*)/s.exec(value)?.[1];
    const found = variable === undefined ? value : io.env[variable];
    if (found !== undefined) return [name, found];
    throw new UsageError(`--field: the environment has no variable ${variable}, for "${name}"`);
  }
  const act =
    click !== undefined || scroll ? untilGrown({ click, scroll, timeout, warn }) : undefined;
  return {
    warn: (message, details) => warn(withRemedy(message, details)),
    timeout: flags.timeout,
    retries: flags.retries,
    maxSize: flags['max-size'],
    defaultEncoding: flags['default-encoding'],
    userAgent: flags['user-agent'],
    headers: Object.fromEntries(flags.header),
    cookies: flags.cookies,
    login:
      login === undefined
        ? undefined
        : { url: login, fields: Object.fromEntries(field.map(filled)) },
    proxy: flags.proxy.length > 0 ? flags.proxy : undefined,
    insecure: flags.insecure,
    allowPrivate: flags['allow-private'],
    robots: !flags['no-robots'],
    robotsMeta: !flags['no-robots-meta'],
    render: asksForRender(flags)
      ? { waitFor, chromium, act }
      : !flags['no-render'] && { when: 'auto', chromium },
    sandbox: flags['no-sandbox'] ? false : undefined,
  };
}
