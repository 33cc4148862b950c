import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CheckedLink } from 'rxcrawl';
import { expect, test } from 'vitest';
import { render, reportWith } from '../support/check-report.js';
import { checkSite, verdictsOf } from '../support/check.js';
import { rxcrawl, watched } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Route } from '../support/server.js';

function repositoryOf(files: Record<string, string>) {
  const top = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text);
  }
  const git = (...args: string[]) => execFileSync('git', args, { cwd: top, stdio: 'pipe' });
  git('init');
  const check = (format: string, target = 'docs', cwd = top) =>
    rxcrawl(['check', target, '--no-external', '--format', format], { cwd });
  const results = async (target?: string) =>
    (await check('jsonl', target)).lines() as unknown as CheckedLink[];
  return { top, git, check, results };
}

const suggestionsOf = (results: CheckedLink[]) =>
  Object.fromEntries(
    results.filter(({ verdict }) => verdict === 'broken').map((at) => [at.url, at.suggestion]),
  );

test('in a repository, / is its top, a formula holds no link, and what Git ignores is not there', async () => {
  const { git, results } = repositoryOf({
    '.gitignore': 'build/\n*.log',
    LICENSE: '',
    'build/api.md': '[a](/b.md) [b](../run.log)',
    'build/b.md': '',
    'run.log': '',
    'forced.log': '',
    'docs/a.md': [
      '[a](/LICENSE) [b](../build/api.md) [c](../build) [d](/run.log) [e](/forced.log)',
      'So $a[i](x)$ and $$b[j](y) + 1$$, but from $5 [a](price) to $6, \\$[b](escaped)$, [`$`](one)/[`$`](two)',
    ].join('\n\n'),
  });
  git('add', '--force', 'forced.log');
  const ok = ['docs/a.md', 'LICENSE', 'forced.log'];
  const broken = 'build/api.md build run.log docs/price docs/escaped docs/one docs/two'.split(' ');
  const found = await results();
  expect(verdictsOf(found)).toEqual(
    Object.fromEntries([
      ...ok.map((path) => [path, 'ok']),
      ...broken.map((path) => [path, 'broken status']),
    ]),
  );
  expect(found.find(({ url }) => url === 'run.log')!.message).toContain('Ignored by Git');
  expect(suggestionsOf(await results('build'))).toEqual({});
});

test('a missing file or anchor gets the nearest that exists, if any is near', async () => {
  const hrefs = 'setpu.md Setup.md faq.md shot.jpg setup.png recipes.md b.md';
  const anchors = 'instalation install zebra'.split(' ').map((id) => `setup.md#${id}`);
  const { check, results } = repositoryOf({
    'docs/a.md': [...hrefs.split(' '), ...anchors].map((href) => `[x](${href})`).join('\n'),
    'docs/setup.md': '# Setup\n\n## Installation\n\n## Usage',
    'docs/help/faq.md': '',
    'docs/shot.png': '',
    'site/index.html': links('/guide/instal/', '/guide/install/#Step-1'),
    'site/guide/install/index.html': '<p id=step-1>',
  });
  expect(suggestionsOf(await results())).toEqual({
    'docs/setpu.md': 'docs/setup.md',
    'docs/Setup.md': 'docs/setup.md',
    'docs/faq.md': 'docs/help/faq.md',
    'docs/shot.jpg': 'docs/shot.png',
    'docs/setup.md#instalation': 'docs/setup.md#installation',
    'docs/setup.md#install': 'docs/setup.md#installation',
  });
  expect(Object.values(suggestionsOf(await results('site')))).toEqual([
    'site/guide/install/index.html',
    'site/guide/install/index.html#step-1',
  ]);
  expect((await check('text')).stdout).toContain('did you mean docs/help/faq.md?');

  const { resultOf, server } = await checkSite({ '/': links('/about', '/abuot'), '/about': '' });
  expect(resultOf('/abuot').suggestion).toBe(`${server.origin}/about`);
});

test('annotations name each line from the top of the repository, wherever the check runs', async () => {
  const { top, check } = repositoryOf({
    'docs/a, 100%.md': '# A\n\n[x](gone.md)\n[y](#b)',
    'docs/b.md': '[x](gone.md) [z](htps://a.test/)',
  });
  const github = await check('github', '.', join(top, 'docs'));
  expect(github.code).toBe(1);
  expect(github.stdout.match(/^::.*?::/gm)).toEqual([
    '::error file=docs/a%2C 100%25.md,line=4,title=missing-anchor::',
    '::error file=docs/a%2C 100%25.md,line=3,title=broken-link::',
    '::error file=docs/b.md,line=1,title=broken-link::',
    '::warning file=docs/b.md,line=1,title=scheme::',
  ]);
  const [run] = JSON.parse((await check('sarif', join(top, 'docs'))).stdout).runs;
  expect(run.results[1]).toMatchObject({
    ruleId: 'broken-link',
    level: 'error',
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: 'docs/a%2C%20100%25.md' },
          region: { startLine: 3 },
        },
      },
    ],
  });
  expect(run.tool.driver.rules).toHaveLength(3);
});

test('text from a page starts no workflow command', () => {
  const lines = render('github', reportWith('a\n::stop-commands::x\r%0A::error::\u2028\x1b'));
  expect(lines).toMatch(/^::error file=[^:\s]*(\u2028[^:\s]*)?,line=1,title=broken-link::.*\n$/);
  expect(lines.split('::').slice(2).join()).not.toMatch(/%0A/);
});

test('what a template writes on each page is one finding', async () => {
  const routes: Record<string, Route> = {};
  const paths = Array.from({ length: 12 }, (_, at) => `/post-${at}/`);
  for (const [at, path] of paths.entries()) {
    const shortlink = at < 3 ? `<link rel=shortlink href="/?p=${at}">` : '';
    routes[path] = `${shortlink}<a href="/edit${path}">Edit</a> ${links(`/lost-${at}`)}`;
    routes[`/?p=${at}`] = redirect(path, 301);
  }
  const site = await serve({ ...routes, '/': links(...paths) });
  const check = async (...flags: string[]) =>
    (await rxcrawl(['check', site.origin, ...flags])).stdout;
  const github = await check('--format', 'github');
  expect(github.match(/^::warning.*/gm)).toEqual([expect.stringContaining('like 2 more')]);
  expect(github.match(/^.*\/edit\/.*/gm)).toEqual([expect.stringContaining('11 more like it')]);
  expect(github.match(/\/lost-/g)).toHaveLength(12);
  expect(await check()).toMatch(/one cause, for 12 links[^]*; 1 warning\n$/);
  expect((await check('--all-referrers')).match(/\/edit\//g)).toHaveLength(12);
});

test("another site's 503 is blocked only if a script would get past it", async () => {
  const pages = {
    '/cookie': '<script>document.cookie = "pass=" + (6 * 7); location.reload()</script>',
    '/words':
      '<h1>Checking your browser</h1><noscript>Turn on JavaScript</noscript><script src=/c.js></script>',
    '/down': '<h1>Down for maintenance</h1><script>document.cookie = "seen=1"</script>',
    '/later':
      '<h1>We will be back soon</h1><p>Sorry.</p><script>setTimeout(() => location.reload(), 9e4)</script>',
    '/plain': 'Service Unavailable',
  };
  // Each has a host of its own, since a host that answers 503 is asked more slowly.
  const urls = await Promise.all(
    Object.entries(pages).map(
      async ([path, body]) =>
        (await serve({ [path]: reply(503, body) }, '127.0.0.2')).origin + path,
    ),
  );
  const { results } = await checkSite({ '/': links(...urls) });
  expect(verdictsOf(results.map((link) => ({ ...link, url: new URL(link.url).pathname })))).toEqual(
    {
      '/': 'ok',
      '/cookie': 'blocked status',
      '/words': 'blocked status',
      '/down': 'broken status',
      '/later': 'broken status',
      '/plain': 'broken status',
    },
  );
});

test("the action's script takes quoted words, expands nothing and annotates", async () => {
  const { top } = repositoryOf({ 'my docs/a.md': '[a](none) [b](skipped)' });
  const script = /run: \|\n((?: {8}.*\n)+)/.exec(readFileSync('action.yml', 'utf8'))![1];
  const temp = scratch();
  const env = {
    ...process.env,
    ARGS: `'my docs'\n--exclude 'skip.*$' --exclude $(false)`,
    GITHUB_ACTION_PATH: process.cwd(),
    RUNNER_TEMP: temp,
  };
  const ran = await watched(spawn('bash', ['-eo', 'pipefail', '-c', script], { cwd: top, env }))
    .done;
  expect(ran).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^::error file=my docs\/a.md,line=1,.*none.*\n$/),
  });
  expect(readFileSync(join(temp, 'rxcrawl-links.json'), 'utf8')).toContain('"version":1');
});
