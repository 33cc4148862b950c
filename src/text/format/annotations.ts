import { version } from '../../version.js';
import { oneLine, toJson } from './printable.js';

/** A URL, or the path of a file from the top of its repository. */
export interface Place {
  readonly url: string;
  readonly line?: number;
}

export interface Annotation {
  readonly rule: string;
  readonly level: 'error' | 'warning' | 'note';
  readonly message: string;
  /** It is shown at the first. */
  readonly places: readonly [Place, ...Place[]];
}

export interface Annotated {
  readonly annotations: readonly Annotation[];
  /** What each rule is about. */
  readonly describe: (rule: string) => string;
  /** What was left unchecked. */
  readonly notes: readonly string[];
}

const isUrl = ({ url }: Place): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(url);

/** Half of a surrogate pair cannot be percent-encoded. */
const wellFormed = (text: string): string => Buffer.from(text).toString();

/** GitHub's workflow commands. A log shows only their messages, so those repeat the place. */
export function* githubCommands({ annotations, notes }: Annotated): Iterable<string> {
  const data = (text: string): string => oneLine(text).replaceAll('%', '%25');
  const property = (text: string): string =>
    wellFormed(text).replace(/[%:,\p{C}]/gu, encodeURIComponent);
  for (const note of notes) yield `::notice::${data(note)}\n`;
  for (const { rule, level, message, places } of annotations) {
    const [place] = places;
    const { url, line } = place;
    const at = line && !isUrl(place) ? `file=${property(url)},line=${line},` : '';
    const text = line ? `${url}, line ${line}: ${message}` : message;
    yield `::${level === 'note' ? 'notice' : level} ${at}title=${property(rule)}::${data(text)}\n`;
  }
}

/** RFC 3986 allows less than browsers do, and a broken link need not be a URL at all. */
function uriOf(place: Place): string {
  const url = wellFormed(place.url);
  if (!isUrl(place) || !URL.canParse(url)) return url.split('/').map(encodeURIComponent).join('/');
  return url.replace(/(?<!^\w+:\/\/[^/]*)[[\]]|[^!#-;=?-[\]_a-z~]|%(?![\da-fA-F]{2})/gu, encodeURI);
}

const locationOf = (place: Place): object => ({
  physicalLocation: {
    artifactLocation: { uri: uriOf(place) },
    region: place.line ? { startLine: place.line } : undefined,
  },
});

/** A SARIF 2.1.0 log, with one result a line. */
export function* sarifLog({ annotations, describe, notes }: Annotated): Iterable<string> {
  const rules = [...new Set(annotations.map(({ rule }) => rule))].map((id) => ({
    id,
    shortDescription: { text: describe(id) },
  }));
  const invocation = {
    executionSuccessful: true,
    toolExecutionNotifications: notes.map((text) => ({ level: 'note', message: { text } })),
  };
  yield '{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{';
  yield `"tool":${toJson({ driver: { name: 'rxcrawl', version, rules } })},`;
  yield `"invocations":[${toJson(invocation)}],"results":[`;
  for (const [index, { rule, level, message, places }] of annotations.entries()) {
    const [first, ...rest] = places.map(locationOf);
    const result = {
      ruleId: rule,
      level,
      // A message may hold links as Markdown writes them, which a page's text must not make.
      message: { text: oneLine(message).replaceAll('](', '] (') },
      locations: [first],
      relatedLocations: rest.map((location, id) => ({ id, ...location })),
    };
    yield `${index > 0 ? ',' : ''}\n${toJson(result)}`;
  }
  yield '\n]}]}\n';
}
