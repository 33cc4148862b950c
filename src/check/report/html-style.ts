export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1b2230; --soft: #596375; --rule: #dde1e8; --link: #1a56c4;
  --broken: #c0262d; --known: #8f4a78; --blocked: #5f45c2; --warning: #8f5b00; --ok: #17753f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --text: #e5e9f0; --soft: #9ca7b8; --rule: #2e3745; --link: #8ab4ff;
    --broken: #ff8585; --known: #dba0c8; --blocked: #b3a2ff; --warning: #eab54e; --ok: #5fcf8e;
  }
}
.all { --tone: var(--text); }
.broken { --tone: var(--broken); }
.known { --tone: var(--known); }
.blocked { --tone: var(--blocked); }
.warning { --tone: var(--warning); }
.skipped { --tone: var(--soft); }
.ok { --tone: var(--ok); }

* { box-sizing: border-box; }
html { scroll-padding-block: 1rem 4rem; }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
main { max-width: 88rem; margin: auto; padding: 2rem 1.25rem 0; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
button, input { padding: .4rem .75rem; border: 1px solid var(--rule); border-radius: .5rem; background: var(--card); color: inherit; font: inherit; }
button, summary { cursor: pointer; }
button[aria-disabled=true] { opacity: .45; cursor: default; }

header { display: flex; flex-wrap: wrap; gap: 1.25rem 3rem; align-items: center; }
header > * { flex: 1 1 22rem; min-width: 0; }
header p { margin: 0; color: var(--soft); overflow-wrap: anywhere; }
h1 { margin: .2rem 0; font-size: 2.1rem; letter-spacing: -.02em; }
#chart, #scroller { border: 1px solid var(--rule); border-radius: .75rem; background: var(--card); }
#chart { margin: 0; padding: .9rem 1.1rem; list-style: none; }
#chart:empty { display: none; }
#chart li { display: grid; grid-template-columns: 7rem 1fr 4.5rem; align-items: center; }
#chart svg { width: 100%; height: .7rem; }
#chart rect { fill: var(--tone); }
#chart b { text-align: right; }

#filters, #verdicts { display: flex; flex-wrap: wrap; gap: .5rem; }
#filters { margin: 1.5rem 0 .75rem; justify-content: space-between; }
#verdicts b { color: var(--tone); }
#verdicts [aria-pressed=true] { border-color: var(--tone); box-shadow: inset 0 0 0 1px var(--tone); }
::placeholder { color: var(--soft); }
#search { flex: 0 1 22rem; min-width: 0; }

#scroller { overflow-x: auto; }
table { width: 100%; min-width: 60rem; border-collapse: collapse; table-layout: fixed; }
th { padding: .25rem; text-align: left; }
th:nth-child(1) { width: 6.5rem; }
th:nth-child(2), th:nth-child(5) { width: 6rem; }
th:nth-child(4) { width: 15.5rem; }
th:nth-child(6) { width: 27%; }
th:nth-child(5), td:nth-child(5) { text-align: right; }
th button { padding: .35rem .5rem; border: 0; white-space: nowrap; }
[aria-sort=ascending] button::after { content: ' ↑' / ''; }
[aria-sort=descending] button::after { content: ' ↓' / ''; }
td { padding: .55rem .75rem; border-top: 1px solid var(--rule); vertical-align: top; overflow-wrap: anywhere; }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: color-mix(in srgb, var(--tone) 12%, transparent); color: var(--tone); font-size: .8rem; font-weight: 600; }
.note { color: var(--soft); font-size: .8rem; }
details .place, details button { margin-top: .4rem; }

nav { position: sticky; bottom: 0; display: flex; gap: .5rem; align-items: center; padding: .6rem 0; background: var(--page); }
#range { margin-right: auto; color: var(--soft); }
`;
