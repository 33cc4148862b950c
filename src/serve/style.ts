export const ICON: string = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<rect width="24" height="24" rx="6" fill="#2f6be0"/><path d="M17 7 7 12l10 5" fill="none" stroke="#fff" stroke-width="1.6"/>
<g fill="#fff"><circle cx="7" cy="12" r="3"/><circle cx="17" cy="7" r="2.4"/><circle cx="17" cy="17" r="2.4"/></g></svg>`;

export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1b2230; --soft: #596375; --rule: #dde1e8; --link: #1a56c4;
  --red: #c0262d; --purple: #5f45c2; --amber: #8f5b00; --green: #17753f; --tone: var(--link);
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --text: #e5e9f0; --soft: #9ca7b8; --rule: #2e3745; --link: #8ab4ff;
    --red: #ff8585; --purple: #b3a2ff; --amber: #eab54e; --green: #5fcf8e;
  }
}
.ok, ins { --tone: var(--green); }
.redirect { --tone: var(--amber); }
.error, .failed, del { --tone: var(--red); }
.skipped { --tone: var(--soft); }
.sitemap { --tone: var(--purple); }
.plain { --tone: var(--text); }

* { box-sizing: border-box; }
html { scroll-padding-block: 5rem; }
body { display: flex; flex-direction: column; min-height: 100vh; margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
header, main, footer { padding-inline: max(1.25rem, 50% - 42rem); }
main { flex: 1; overflow-wrap: anywhere; }
h1 { margin: 1.4rem 0 1rem; font-size: 1.45rem; letter-spacing: -.015em; }
h2 { margin: 0 0 .6rem; font-size: 1rem; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
button, .button, input, select { height: 2.2rem; padding: .4rem .75rem; border: 1px solid var(--rule); border-radius: .5rem; background: var(--card); color: inherit; font: inherit; }
button { border-color: var(--link); background: var(--link); color: var(--card); font-weight: 600; cursor: pointer; }
code, pre, kbd { font: .8rem/1.55 ui-monospace, monospace; }
pre { margin: 0; white-space: pre-wrap; tab-size: 4; }
mark { border-radius: .2rem; background: color-mix(in srgb, #f5c02e 35%, transparent); color: inherit; font-weight: 600; }
::placeholder, .soft, .note, .axis, dt, label, footer { color: var(--soft); }
.skip { position: absolute; top: .5rem; left: .5rem; }
.skip:not(:focus) { top: -5rem; }
.card { margin: 0 0 .9rem; padding: .9rem 1.1rem; border: 1px solid var(--rule); border-radius: .75rem; background: var(--card); }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: color-mix(in srgb, var(--tone) 12%, transparent); color: var(--tone); font-size: .8rem; font-weight: 600; white-space: nowrap; }

header { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; align-items: center; padding-block: .6rem; border-bottom: 1px solid var(--rule); background: var(--card); }
header > b { display: flex; gap: .5rem; align-items: center; font-size: 1.1rem; }
header nav a { padding: .45rem .75rem; border-radius: .5rem; color: var(--soft); }
header nav [aria-current=page] { background: color-mix(in srgb, var(--link) 12%, transparent); color: var(--link); }
header input { width: 17rem; background: var(--page); }
#pulse { margin: 0 0 0 auto; color: var(--soft); }
#pulse::before { content: ''; display: inline-block; width: .55rem; height: .55rem; margin-right: .45rem; border-radius: 50%; background: var(--tone); }
footer { display: flex; flex-wrap: wrap; gap: .4rem 1.25rem; padding-block: .6rem 1rem; font-size: .8rem; }
kbd { margin-right: .2rem; padding: 0 .35rem; border: 1px solid var(--rule); border-radius: .3rem; background: var(--card); }

.figures, .charts { display: grid; column-gap: .9rem; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); }
.charts { grid-template-columns: repeat(auto-fit, minmax(16rem, 1fr)); }
.figure { color: var(--soft); }
.figure:hover { border-color: var(--tone); text-decoration: none; }
.figure b { display: block; color: var(--tone); font-size: 1.7rem; letter-spacing: -.02em; }
rect { fill: var(--tone); opacity: .8; }
rect:hover { opacity: 1; }
.rate { display: block; width: 100%; height: 8rem; border-top: 1px dashed var(--rule); border-bottom: 1px solid var(--rule); }
.axis { display: flex; justify-content: space-between; margin: .2rem 0; font-size: .8rem; }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .35rem .75rem; align-items: center; margin: 0; padding: 0; }
.bars li { display: contents; }
.bars a { color: inherit; }
.bars svg { width: 100%; height: .7rem; }
.bars b { text-align: right; }

.filters { display: flex; flex-wrap: wrap; gap: .6rem; align-items: end; margin-bottom: .9rem; }
.filters label { display: grid; flex: 0 1 8.5rem; gap: .15rem; font-size: .8rem; }
.filters label:first-child { flex: 1 1 16rem; }
.filters :is(input, select) { width: 100%; color: var(--text); font-size: 14px; }
.scroller { padding: 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .45rem .75rem; text-align: left; vertical-align: top; white-space: nowrap; }
td { border-top: 1px solid var(--rule); }
th a { color: inherit; }
tbody tr:is(:hover, :focus-within) { background: color-mix(in srgb, var(--link) 6%, transparent); }
td.url, td.half { width: 100%; min-width: 18rem; white-space: normal; }
td.half { width: 50%; }
td:is(.id, .type, .at, .name) { color: var(--soft); }
.id, .depth, .bytes, .elapsed { text-align: right; }
[aria-sort=ascending] a::after { content: ' ↑' / ''; }
[aria-sort=descending] a::after { content: ' ↓' / ''; }
.pager { display: flex; gap: .5rem; justify-content: end; }

.hits { max-width: 56rem; margin: 0; padding: 0; list-style: none; }
.hits h2 { margin: 0; }
.hits p { margin: .4rem 0 0; }
.address { margin: -.8rem 0 1rem; }
.facts { display: flex; flex-wrap: wrap; gap: .7rem 2.25rem; }
dt { font-size: .8rem; }
dd { margin: 0; }
.tabs { display: flex; flex-wrap: wrap; margin-bottom: .9rem; border-bottom: 1px solid var(--rule); }
.tabs a { margin-bottom: -1px; padding: .5rem .9rem; color: var(--soft); }
.tabs [aria-current=page] { border-bottom: 2px solid var(--link); color: var(--text); }
article.card { padding: 1.5rem max(1.1rem, 50% - 24rem); font-size: 1rem; line-height: 1.5; white-space: pre-wrap; }
article p { margin: 0 0 .6em; }
.diff > * { display: block; padding: 0 .5rem; color: var(--soft); text-decoration: none; }
.diff > :is(ins, del) { background: color-mix(in srgb, var(--tone) 12%, transparent); color: var(--tone); }
`;
