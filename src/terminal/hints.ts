import { closest, distance } from 'fastest-levenshtein';
import { messageOf, remedyOf, type Remedies } from '../errors.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { withoutCredentials } from '../web/url/url.js';

/** The known name that a mistyped word most likely means, if any is near. */
function nearest(word: string, names: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  const best = closest(typed, [...names]);
  const isNear = distance(typed, best) <= Math.max(2, typed.length / 3);
  return isNear ? best : names.find((name) => typed.length >= 3 && name.includes(typed));
}

export function noSuchCommand(word: string | undefined, names: readonly string[]): string {
  const list = `${names.join(', ')} (see --help)`;
  if (word === undefined) return `name a command: ${list}`;
  if (/[./:]/.test(word)) {
    const url = storedSeedUrl(withoutCredentials(word));
    return `name a command first: "rxcrawl crawl ${url}" saves that site, "rxcrawl check ${url}" checks its links, and "rxcrawl get ${url}" prints the page`;
  }
  const meant = nearest(word, names);
  return `there is no command "${word}"${meant ? `. Did you mean "${meant}"? The commands are` : ':'} ${list}`;
}

/** What to add to yargs's refusal of a flag that it does not know. */
export function flagHint(message: string, flags: readonly string[]): string {
  const word = /^Unknown arguments?: ([^,]+)/.exec(message)?.[1];
  const meant = word && word.length > 1 && flags.length > 0 && nearest(word, flags);
  return meant ? `. Did you mean --${meant}?` : '';
}

export const REMEDIES: Remedies = {
  timeout: 'See --timeout',
  maxSize: 'Raise --max-size to fetch it',
  insecure: 'Pass --insecure to accept it',
  proxyLogin: 'Give them as --proxy http://USER:PASSWORD@HOST:PORT',
  ignoreRobots: 'On a site of your own, see --no-robots',
  fewerFiles: 'Lower --concurrency, or raise the limit with "ulimit -n 4096"',
  chromium: 'Or give its path with --chromium',
  noSandbox: 'On a site that you trust, --no-sandbox does without it',
  shellSandbox: 'If you trust the site, pass --no-sandbox; --no-render takes shells as they are',
  noRender: 'Or pass --no-render to take shells as they are',
  render: 'If that is safe, pass --render',
  keepRendering: 'Pass --render to refresh it, or --force to take the shell',
  browserSession: 'Log in with a browser, save its cookies to a file, and give that with --cookies',
  credentials: 'They are --header, --cookies, --login, or a secret in a seed',
  startCrawl: 'Start one with "rxcrawl crawl URL", or name another folder with --dir',
  emptyFolder: 'Name an empty folder with --dir',
  wholeCrawl: 'Finish it, without --depth or --max-pages',
  savePages: 'Crawl without --keep or --no-save',
  recrawlAll: 'Run recrawl --all',
  assets: 'Crawl with --assets',
  sitemap: 'If the site has one, crawl with --sitemap',
  earlierCrawl: 'Give its folder with --against',
  records: '"rxcrawl crawl URL --each .item --select name=h2" makes them',
  allReferrers: '--all-referrers lists them',
  overwrite: '--force overwrites such files',
  crawlName: '--name chooses a crawl',
};

/** A message, and then in the words of the command line what would mend the error or failure behind it. */
export function withRemedy(message: string, error: unknown): string {
  const remedy = remedyOf(error);
  return remedy ? `${message.replace(/\.$/, '')}. ${REMEDIES[remedy]}` : message;
}

export const explain = (error: unknown): string => withRemedy(messageOf(error), error);
