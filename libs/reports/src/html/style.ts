export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --line: #dfe3e8; --ink: #1b2129; --quiet: #56616e;
  --accent: #2563c9; --bar: #9dbff2; --good: #17703a; --bad: #b4232c; --warn: #8a5700;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101419; --card: #191f27; --line: #303945; --ink: #e6eaef; --quiet: #a3aebb;
    --accent: #6ba3f5; --bar: #33609f; --good: #62cf8b; --bad: #ff8f8f; --warn: #e9b852;
  }
}

* { box-sizing: border-box; }
body { max-width: 72rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink); }
body { font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.1rem; }
h1, h3, p, dd, .name { overflow-wrap: anywhere; }
p { margin: .3rem 0; }
small, .quiet { color: var(--quiet); font-size: .85rem; font-weight: 400; }
summary, button { cursor: pointer; }
input, select, button { max-width: 100%; padding: .4rem .6rem; color: inherit; font: inherit; }
input, select, button, .card { border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
.card { overflow-x: auto; }
.caveat { margin-top: .7rem; padding: .5rem .8rem; border-left: 3px solid var(--warn); background: var(--card); }
.badge { padding: .1rem .6rem; border-radius: 1rem; background: color-mix(in srgb, currentColor 11%, transparent); }
.badge { color: var(--quiet); font-size: .8rem; font-weight: 600; text-align: center; vertical-align: middle; }
.passed, .complete { color: var(--good); }
.failed { color: var(--bad); }
.errored, .incomplete, .running, .unranked { color: var(--warn); }

.chart { display: grid; grid-template-columns: fit-content(32%) 1fr auto auto; align-items: center; }
.chart { column-gap: 1rem; padding: .2rem 1rem .8rem; }
.chart h3, .chart p { grid-column: 1 / -1; margin: .7rem 0 .1rem; }
.chart h3 { font-size: .95rem; }
.chart .grade { grid-column: 2 / -1; }
.chart .unranked { padding: .2rem 0; }
.chart b, .unranked + span { text-align: right; }
.chart svg { width: 100%; overflow: visible; }
.name { grid-column: 1; }
.bar { fill: var(--bar); }
.tick { stroke: var(--line); }
.interval, .cap { stroke: var(--ink); stroke-width: 1.5; }
.threshold { stroke: var(--warn); stroke-width: 1.5; stroke-dasharray: 4 3; }
.axis { grid-column: 2; fill: var(--quiet); font-size: .75rem; text-anchor: middle; }

.trend { margin-bottom: .6rem; padding: 0 1rem .6rem; }
.trend h3 { margin: .7rem 0 .3rem; font-size: .95rem; }
.trend svg { width: 100%; min-width: 36rem; }
.trend text { fill: var(--quiet); font-size: 12px; text-anchor: middle; }
.series { fill: currentColor; stroke: currentColor; stroke-width: 1.5; }
.series polyline { fill: none; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: .45rem 1rem; text-align: left; }
thead th { color: var(--quiet); font-size: .85rem; }
tbody tr { border-top: 1px solid var(--line); }
.figure { text-align: right; white-space: nowrap; }
#targets summary { margin: .6rem 0; color: var(--accent); }
#grid .card { width: fit-content; max-width: 100%; }
.grid tbody td { width: 14rem; min-width: 8rem; padding: 3px; }
.grid tbody td, .grid thead th { text-align: center; }
.grid tbody th { font-weight: 400; }
.grid a { display: block; padding: .3rem .6rem; border-radius: 5px; color: inherit; text-decoration: none; }
.grid a { background: color-mix(in srgb, var(--bar) calc(var(--rate) * 90%), transparent); }
.grid a:hover { outline: 2px solid var(--accent); }
.grid small { display: block; color: inherit; }

#filters { display: none; flex-wrap: wrap; align-items: center; gap: .5rem; margin-bottom: .6rem; }
#filters input { flex: 1 1 18rem; }
#cases { min-height: 60vh; }
#list:empty::before { content: "No cases to show."; display: block; padding: 1rem; color: var(--quiet); }
#more { margin-top: .6rem; }
.scripted #filters { display: flex; }
.scripted #list:not(.ready) { display: none; }
.case + .case { border-top: 1px solid var(--line); }
.case summary { display: grid; grid-template-columns: 4.8rem 2fr 3fr 5fr; align-items: center; }
.case summary { column-gap: 1rem; padding: .45rem 1rem; }
.case summary:hover, .case[open] summary { background: color-mix(in srgb, var(--accent) 7%, transparent); }
.case summary span { overflow-wrap: anywhere; }
.case summary .quiet { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.case dl { display: grid; grid-template-columns: 4.8rem minmax(0, 1fr); gap: .5rem 1rem; margin: .8rem 1rem; }
.case dt { padding-top: .4rem; color: var(--quiet); font-size: .85rem; }
.case dd { max-height: 24rem; margin: 0; padding: .4rem .7rem; overflow: auto; border-radius: 5px; }
.case dd { background: var(--page); font: .85rem/1.5 ui-monospace, monospace; white-space: pre-wrap; }
.case dd:empty::before { content: "(empty)"; color: var(--quiet); }
.case p { margin: 0 1rem .8rem; }

@media (max-width: 44rem) {
  .chart { grid-template-columns: 1fr auto; }
  .name { grid-column: 1 / -1; }
  .axis { grid-column: 1; }
  .reading { display: none; }
  .case summary { grid-template-columns: 4.8rem 1fr 1fr; }
  .case summary .quiet { grid-column: 1 / -1; }
  .case dl { display: block; }
}
`;
