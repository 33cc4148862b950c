import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import type { Link } from '../url/link.js';
import { keepsSecrets, siteOf } from '../url/scope.js';
import { normalizeEscapes, originOf } from '../url/url.js';
import { checkedHeaders, mapHeaders } from './http.js';
import { isSecretHeader, isSecretParam, LEAST_UNIQUE } from './secrets.js';

const PLACEHOLDER = /REDACTED-[\da-f]{10}(?:-\d+)?/g;
/** A parameter of a URL, also of one that stands in a header. */
const PARAM = /(?<=[?&;])([^=?&;#\s<>"]+)=((?:(?!;[\w-]+=)[^&#\s<>"])+)/g;
/** A URL may be a parameter of another, as in `/login?next=…`. */
const MAX_NESTING = 3;

export const hasPlaceholder = (text: string): boolean => text.includes('REDACTED-');

interface Secret {
  readonly value: string;
  /** As a URL has it. */
  readonly encoded: string;
  readonly placeholder: string;
  /** The origins that it was given for. */
  readonly origins: Set<string>;
}

/**
 * Holds the secrets of one run in memory. Everywhere else a placeholder stands for each, until the
 * request leaves. A placeholder is made from where its secret stood and never from the secret, so a
 * later run that is given a renewed token still knows its URLs.
 */
export class SecretKeeper {
  private readonly byPlaceholder = new Map<string, Secret>();
  private readonly byValue = new Map<string, Secret>();
  /** By site, and the name of the parameter or header. */
  private readonly byName = new Map<string, Set<Secret>>();
  private readonly seeds = new Map<string, string>();
  private readonly uses = new Map<string, number>();

  get isEmpty(): boolean {
    return this.byValue.size === 0;
  }

  /** Takes the secrets out of a seed's query. Other URLs lose only the secrets that are held by then. */
  hideInSeed(url: string): string {
    if (!url.includes('?')) return url;
    const key = normalizeEscapes(url);
    const known = this.seeds.get(key);
    if (known) return known;
    const place = replaceSecrets(key, () => '');
    const hidden = replaceSecrets(url, (name, encoded) =>
      this.add(url, name, unescape(encoded), `${place} ${name}`, encoded),
    );
    if (hidden !== url) this.seeds.set(key, hidden);
    return hidden;
  }

  /** A URL, or a header that has URLs, with placeholders for the secrets that are held. */
  hide(text: string): string {
    if (this.isEmpty || !text.includes('?')) return text;
    return (
      this.seeds.get(normalizeEscapes(text)) ??
      replaceParams(text, (name, value) =>
        value.length >= LEAST_UNIQUE || isSecretParam(name, value)
          ? this.byValue.get(value)?.placeholder
          : undefined,
      )
    );
  }

  /** A link as it may be stored; the same object, if it has no secret. */
  hideInLink<Data>(link: Link<Data>): Link<Data> {
    const url = this.hide(link.url);
    if (url === link.url && !link.headers && !link.key) return link;
    const headers = mapHeaders(checkedHeaders(link.headers ?? {}), (value, name) =>
      isSecretHeader(name) && value ? this.hold(url, name, value, url) : value,
    );
    const key = link.key && this.hide(link.key);
    return { ...link, url, key, headers: link.headers && headers };
  }

  /** Holds the value of a header for a URL's site, and gives its placeholder. */
  hold(url: string, name: string, value: string, place = originOf(url)): string {
    if (hasPlaceholder(value)) return value;
    const known = this.byValue.get(value);
    if (!known) return this.add(url, name, value, `${place} ${name}`);
    this.allow(known, url, name);
    return known.placeholder;
  }

  /** A URL with the secrets that may go there. The placeholders of the others stay. */
  revealInUrl(url: string): string {
    return replaceParams(url, (name, value) => this.secretFor(url, name, value)?.encoded);
  }

  /** The same for a header of a request to that URL. */
  revealInHeader(url: string, name: string, text: string): string {
    return text.replace(PLACEHOLDER, (found) => this.secretFor(url, name, found)?.value ?? found);
  }

  /** The secrets that the placeholders in a text stand for. */
  valuesIn(text: string): string[] {
    if (this.isEmpty) return [];
    return Array.from(text.matchAll(PLACEHOLDER)).flatMap(
      ([found]) => this.byPlaceholder.get(found)?.value ?? [],
    );
  }

  private secretFor(url: string, name: string, placeholder: string): Secret | undefined {
    if (!hasPlaceholder(placeholder) || placeholder.match(PLACEHOLDER)?.[0] !== placeholder)
      return undefined;
    // An earlier run may have made the placeholder from another seed. It then stands for the site's only secret of that name.
    const [only, another] = this.byName.get(`${siteOf(url)} ${name}`) ?? [];
    const secret = this.byPlaceholder.get(placeholder) ?? (another ? undefined : only);
    const mayGo = [...(secret?.origins ?? [])].some((origin) => keepsSecrets(`${origin}/`, url));
    return mayGo ? secret : undefined;
  }

  private add(
    url: string,
    name: string,
    value: string,
    place: string,
    encoded = encodeURIComponent(value),
  ): string {
    // Seeds that differ only in their secrets stay apart.
    const first = `REDACTED-${hash('sha256', place).slice(0, 10)}`;
    const count = (this.uses.get(first) ?? 0) + 1;
    this.uses.set(first, count);
    const placeholder = count === 1 ? first : `${first}-${count}`;
    const secret = this.byValue.get(value) ?? { value, encoded, placeholder, origins: new Set() };
    this.byValue.set(value, secret);
    this.byPlaceholder.set(placeholder, secret);
    this.allow(secret, url, name);
    return placeholder;
  }

  private allow(secret: Secret, url: string, name: string): void {
    const key = `${siteOf(url)} ${name}`;
    this.byName.set(key, (this.byName.get(key) ?? new Set<Secret>()).add(secret));
    secret.origins.add(originOf(url));
  }
}

/** A seed's URL as a crawl stores and shows it. */
export const storedSeedUrl = (url: string): string => new SecretKeeper().hideInSeed(url);

const replaceSecrets = (url: string, replace: (name: string, encoded: string) => string): string =>
  url.replace(PARAM, (param, name: string, encoded: string) =>
    isSecretParam(unescape(name), unescape(encoded)) && !hasPlaceholder(encoded)
      ? `${name}=${replace(unescape(name), encoded)}`
      : param,
  );

/** @param replace Takes a decoded name and value, and gives the encoded value to put there, if any. */
function replaceParams(
  text: string,
  replace: (name: string, value: string) => string | undefined,
  nesting = 0,
): string {
  return text.replace(PARAM, (param, name: string, encoded: string) => {
    const value = unescape(encoded);
    const replaced = replace(unescape(name), value);
    if (replaced !== undefined) return `${name}=${replaced}`;
    const inner = nesting < MAX_NESTING ? replaceParams(value, replace, nesting + 1) : value;
    return inner === value ? param : `${name}=${encodeURIComponent(inner)}`;
  });
}
