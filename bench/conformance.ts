// Runs public test cases against the robots.txt parser and the encoding detection.
// The folder holds robots.json (from google/robotstxt and google/robotstxt-spec-test)
// and encoding.json (from html5lib/html5lib-tests).
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodingOf } from '../src/web/http/decode.js';
import { allows, parseRobots } from '../src/web/robots/robots.js';
import { requestUrl } from '../src/web/url/url.js';

interface RobotsCase {
  readonly source: string;
  readonly robots?: string;
  readonly robots_base64?: string;
  readonly agent: string;
  readonly url: string;
  readonly allowed: boolean;
}

interface EncodingCase {
  readonly source: string;
  readonly bytes_base64: string;
  readonly encoding: string;
}

function robotsFault(test: RobotsCase): string | undefined {
  const bytes =
    test.robots === undefined
      ? Buffer.from(test.robots_base64 ?? '', 'base64')
      : Buffer.from(test.robots);
  const allowed = allows(parseRobots(bytes, test.agent), requestUrl(new URL(test.url)));
  if (allowed === test.allowed) return undefined;
  return `${test.url} should be ${test.allowed ? 'allowed' : 'forbidden'} to ${test.agent}`;
}

function encodingFault(test: EncodingCase): string | undefined {
  const hints = { contentType: 'text/html', defaultEncoding: 'windows-1252' };
  const found = encodingOf(Buffer.from(test.bytes_base64, 'base64'), hints).toLowerCase();
  return found === test.encoding ? undefined : `${found} should be ${test.encoding}`;
}

function run<Case extends { source: string }>(
  name: string,
  file: string,
  faultOf: (test: Case) => string | undefined,
): void {
  const cases = JSON.parse(readFileSync(file, 'utf8')) as Case[];
  const faults = cases.flatMap((test) => {
    const fault = faultOf(test);
    return fault === undefined ? [] : [`  ${test.source}: ${fault}`];
  });
  console.log([`${name}: ${cases.length - faults.length}/${cases.length}`, ...faults].join('\n'));
  if (faults.length > 0 || cases.length === 0) process.exitCode = 1;
}

const folder = process.argv[2];
if (folder && ['robots.json', 'encoding.json'].every((file) => existsSync(join(folder, file)))) {
  run('robots', join(folder, 'robots.json'), robotsFault);
  run('encodings', join(folder, 'encoding.json'), encodingFault);
} else {
  console.error('Usage: npm run conformance -- FOLDER (with robots.json and encoding.json in it)');
  process.exitCode = 2;
}
