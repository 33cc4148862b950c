import { decodeText, encodingOf } from '../http/decode.js';
import { normalizeEscapes, targetOf } from '../url/url.js';

/** What one robots.txt says to one crawler (RFC 9309), as plain JSON data. */
export interface Robots {
  /** The first rule that matches decides: they are sorted longest first, Allow before Disallow. */
  readonly rules: readonly Rule[];
  /** Crawl-delay in milliseconds, 0 if there is none. */
  readonly delay: number;
  /** As written, so possibly relative or invalid. */
  readonly sitemaps: readonly string[];
}

interface Rule {
  readonly allow: boolean;
  /** `*` stands for any text and a last `$` for the end; the characters themselves are escaped. */
  readonly pattern: string;
}

/** The rest of a file is ignored, and a line cut by this limit is dropped. */
export const MAX_ROBOTS_BYTES = 512_000;

export const ALLOW_ALL: Robots = { rules: [], delay: 0, sitemaps: [] };

/** A field and its value. The colon is sometimes forgotten. */
const RECORD = /^(user[ _-]?agent|crawl[ _-]?delay|[a-z-]+)(?:[ \t]*:|[ \t])[ \t]*(.*)/is;
const DISALLOW = /^dis+al+ow$/;

/** Characters that mean the same in a URL whether they are escaped or not. */
const SPELLED_TWO_WAYS = /[^\w.~%:/?@!&()+,;=-]/g;

export function parseRobots(bytes: Uint8Array, agent: string): Robots {
  const token = agent.toLowerCase();
  const ours = { rules: [] as Rule[], delay: 0 };
  const anyone = { rules: [] as Rule[], delay: 0 };
  const sitemaps = new Set<string>();
  const ruled = new Set<typeof ours>();
  // Crawl-delay does not end a group, yet it is meant only for the agents just above it.
  const delayed = new Set<typeof ours>();
  let named = false;
  let sawRule = false;
  let sawDelay = false;

  for (const [field, value] of records(bytes)) {
    if (field === 'useragent') {
      if (sawRule) ruled.clear();
      if (sawRule || sawDelay) delayed.clear();
      sawRule = sawDelay = false;
      const name = /^(?:\*(?!\S)|[\w-]+)/.exec(value)?.[0].toLowerCase();
      if (name !== '*' && name !== token) continue;
      named ||= name !== '*';
      ruled.add(name === '*' ? anyone : ours);
      delayed.add(name === '*' ? anyone : ours);
    } else if (field === 'allow' || DISALLOW.test(field)) {
      sawRule = true;
      if (value === '') continue;
      for (const { rules } of ruled) {
        rules.push({ allow: field === 'allow', pattern: patternOf(value) });
      }
    } else if (field === 'crawldelay') {
      sawDelay = true;
      const delay = Math.round(parseFloat(value.replace(',', '.')) * 1000);
      if (!Number.isFinite(delay)) continue;
      for (const group of delayed) group.delay = Math.max(group.delay, delay);
    } else if (field === 'sitemap' && value !== '') {
      sitemaps.add(Buffer.from(value, 'latin1').toString());
    }
  }

  const { rules, delay } = named ? ours : anyone;
  rules.sort((a, b) => b.pattern.length - a.pattern.length || Number(b.allow) - Number(a.allow));
  // The patterns are slices that would keep the whole file in memory; their clones do not.
  return structuredClone({ rules, delay, sitemaps: [...sitemaps] });
}

/** Whether the rules allow a URL that `requestUrl` made. */
export function allows({ rules }: Robots, url: string): boolean {
  if (rules.length === 0) return true;
  const target = canonical(targetOf(url));
  if (target === '/robots.txt') return true;
  return rules.find(({ pattern }) => matches(pattern, target))?.allow ?? true;
}

/** The name that robots.txt knows a User-Agent by: `foobot` for `Mozilla/5.0 (compatible; FooBot/2.1)`. */
export function agentToken(userAgent: string): string {
  const text = userAgent.trim().toLowerCase();
  const disguised = text.startsWith('mozilla/')
    ? (/compatible; ?(?!msie)([\w-]+)/.exec(text) ??
      /[ (;]([\w-]*(?:bot|crawl|crawler|spider))(?![\w.-])/.exec(text))
    : null;
  return disguised?.[1] ?? /[\w-]+/.exec(text)?.[0] ?? '';
}

/** Each character of a value is one byte, since paths are compared as bytes. */
function* records(bytes: Uint8Array): Generator<[field: string, value: string]> {
  const head = bytes.subarray(0, MAX_ROBOTS_BYTES);
  const wide = /^utf-16/i.test(encodingOf(head, {}));
  const text = (wide ? Buffer.from(decodeText(head)) : Buffer.from(head)).toString('latin1');
  const lines = text.replace(/^\xef\xbb?\xbf?/, '').split(/[\r\n]/);
  const next = bytes[MAX_ROBOTS_BYTES];
  if (next !== undefined && next !== 0x0a && next !== 0x0d) lines.pop();
  for (const line of lines) {
    const [, field, value = ''] = RECORD.exec(withoutComment(line).trimStart()) ?? [];
    if (field) yield [field.toLowerCase().replace(/[ _-]/g, ''), value];
  }
}

function withoutComment(line: string): string {
  let end = line.includes('#') ? line.indexOf('#') : line.length;
  // trimEnd would also take 0xA0, the last byte of letters such as à.
  while (end > 0 && line.charCodeAt(end - 1) <= 0x20) end--;
  return line.slice(0, end);
}

function patternOf(value: string): string {
  const end = value.endsWith('$') ? '$' : '';
  const pieces = value.slice(0, value.length - end.length).split('*');
  return pieces.map(canonical).join('*') + end;
}

const canonical = (text: string): string =>
  normalizeEscapes(text).replace(
    SPELLED_TWO_WAYS,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );

/** Takes each piece between stars at its first place, which leaves most room for the rest. */
function matches(pattern: string, target: string): boolean {
  const anchored = pattern.endsWith('$');
  let star = pattern.indexOf('*');
  if (star < 0) return anchored ? target === pattern.slice(0, -1) : target.startsWith(pattern);
  if (!target.startsWith(pattern.slice(0, star))) return false;

  let position = star;
  for (let next; (next = pattern.indexOf('*', star + 1)) >= 0; star = next) {
    const found = target.indexOf(pattern.slice(star + 1, next), position);
    if (found < 0) return false;
    position = found + next - star - 1;
  }
  if (!anchored) return target.includes(pattern.slice(star + 1), position);
  const last = pattern.slice(star + 1, -1);
  return target.length - last.length >= position && target.endsWith(last);
}

export const robotsUrl = (origin: string): string => `${origin}/robots.txt`;

/** Directives that take a value after a colon, and so look like the name of a crawler. */
const TAKES_VALUE = /^(?:unavailable[_-]after|max-[\w-]+)$/;

/**
 * What the contents of robots meta tags and X-Robots-Tag headers ask of one crawler.
 * A crawler's name (`otherbot: noindex, nofollow`) holds until the next name or the value's end.
 */
export function robotsTags(
  values: readonly string[],
  agent: string,
): { noindex: boolean; nofollow: boolean } {
  const names = [agent.toLowerCase(), 'robots', '*'];
  let noindex = false;
  let nofollow = false;
  for (const value of values) {
    let ours = true;
    let isValue = false;
    for (const [, word = '', colon] of value.toLowerCase().matchAll(/([\w*.+-]+)(\s*:)?|[,;]/g)) {
      if (colon && TAKES_VALUE.test(word)) {
        isValue = true;
        continue;
      }
      // The hours and minutes of a date are followed by a colon too.
      if (colon && !/^[\d+-]/.test(word)) ours = names.includes(word);
      else if (ours && !isValue) {
        noindex ||= word === 'noindex' || word === 'none';
        nofollow ||= word === 'nofollow' || word === 'none';
      }
      isValue = false;
    }
  }
  return { noindex, nofollow };
}
