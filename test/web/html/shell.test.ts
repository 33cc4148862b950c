import { expect, it } from 'vitest';
import { isShell } from '../../../src/web/html/shell.js';

const APP = '<script type=module src=/assets/index.js></script>';
const NAV = `<header><nav>${'<a href=/teas>Teas</a>'.repeat(12)}</nav></header>`;

it.each([
  `<div id=root></div>${APP}`,
  `<DIV ID=root>Loading&hellip;</DIV><SCRIPT SRC=a.js></SCRIPT>`,
  `<div id=app>読み込み中</div>${APP}`,
  `<div id=root><h1>Teas</h1><p>Loading the list...</p></div>${APP}`,
  `<div id=root><img src=spinner.gif></div>${APP}`,
  `<app-root></app-root><noscript>${'Turn scripts on. '.repeat(50)}</noscript>${APP}`,
  '<div id=root></div><script src=/analytics/app.js></script>',
  `<tea-shop></tea-shop>${APP}`,
  `<p hidden>${'A later step. '.repeat(20)}</p><div id=root></div>${APP}`,
  `<p>${'&eacute;\n      '.repeat(50)}</p><div id=root></div>${APP}`,
  `${'\0'.repeat(150)}<div id=root></div>${APP}`,
  `<p>Chargement…</p>${APP}`,
  `<p>Please enable JavaScript to use this site.</p>${APP}`,
  `${NAV}<h1>Teas</h1><main></main><footer>${'Small print. '.repeat(50)}</footer>${APP}`,
  `<h1>Teas</h1><ul id=list></ul>${APP}`,
  `<p>Our teas:</p><ul id=list></ul><script>list.innerHTML = '<li>Assam'</script>`,
  `<style>${'a{}'.repeat(9000)}</style><div id=root></div>${APP}`,
  `<noscript><meta http-equiv=refresh content="0;url=/no-js"></noscript><div id=root></div>${APP}`,
  ...[
    '<head><noframes>TEXT</noframes></head>',
    '<script src="/a.js"/><script>var a="TEXT"</script>',
    '<header></nav>TEXT</header>',
    '<footer><svg/></svg>TEXT</footer>',
    '<div><nav/>TEXT</div>',
  ].map((odd) => `${odd.replace('TEXT', 'Not its own. '.repeat(40))}<div id=root></div>${APP}`),
])('a shell: %#', (html) => expect(isShell(Buffer.from(html))).toBe(true));

it.each([
  '<div id=root></div>',
  `<h1>Contact</h1>${APP}`,
  `<h1>Loading docks</h1>${APP}`,
  `<main><h1>News</h1><p>More soon…</p></main>${APP}`,
  `<div id=app><h1>Contact</h1><p>Call us.</p></div>${APP}`,
  `<p>Call us.</p><div id=comments></div>${APP}`,
  `<p>© <span id=year></span></p><script>year.textContent = 2030</script>`,
  `<img src=map.png>${APP}`,
  `${NAV}${APP}`,
  `<div id=app><form>Name <input></form></div>${APP}`,
  `<form><input name=user><input type=password></form>${APP}`,
  `<frameset><frame src=a.html></frameset>${APP}`,
  `<div id=root></div>${'<a href=/a>a</a>'.repeat(4)}${APP}`,
  `<div id=root></div><p>${'Assam is black. '.repeat(10)}</p>${APP}`,
  '<div id=root></div><script src=https://a.test/analytics.js></script>',
  '<div id=root></div><script type=application/ld+json>{"render()":1}</script>',
  `<script>location.replace('b.html')</script><noscript><meta http-equiv=refresh content="0;b.html"></noscript>`,
])('no shell: %#', (html) => expect(isShell(Buffer.from(html))).toBe(false));
