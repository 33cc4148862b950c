import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

const ADD = `let added = 0;
  const add = async () => {
    if (added++ < 3) list.insertAdjacentHTML('beforeend', await (await fetch('/item')).text());
  };`;

test.each([
  [['--click', 'button'], '<button onclick="add()">More</button>'],
  [
    ['--scroll'],
    '<script>onscroll = () => scrollY + innerHeight + 5 > document.body.scrollHeight && add()</script>',
  ],
])('%s goes on until the page stops growing', async (flags, trigger) => {
  const item = '<li style="height: 2000px">Tea</li>';
  const site = await serve({
    '/': `<!doctype html><body style="margin: 0"><ul id=list style="margin: 0">${item}</ul><script>${ADD}</script>${trigger}`,
    '/item': item,
  });
  const ran = await rxcrawl(['get', site.origin, '--each', 'li', ...flags]);
  expect([ran.lines().length, ran.stderr]).toEqual([4, '']);
});

test('a page that never stops growing is told of', async () => {
  const site = await serve({ '/': '<button onclick="document.body.append(1)">More</button>' });
  const { stderr } = await rxcrawl(['get', site.origin, '--click=button', '--timeout=2s']);
  expect(stderr).toMatch(/^warning: \S+ was still growing/);
});

test('a click that leads to another page gives both pages', async () => {
  const { origin } = await serve({
    '/': `<li>Assam</li><button onclick="location.href = '/page' + 2">Next</button>`,
    '/page2': '<li>Sencha</li>',
  });
  const flags = ['--click=button', '--select=tea=li', '--format=jsonl'];
  const { stdout } = await rxcrawl(['crawl', origin, ...flags], { cwd: scratch() });
  expect(stdout).toMatch(/Assam[^]*Sencha/);
});
