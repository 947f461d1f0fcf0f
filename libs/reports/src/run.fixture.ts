import { countCase, newTally, summaryOfTally } from "@tenure/evals/results";
import { renderReport } from "./index.ts";

/** Text that means something to a browser, an XML parser, Markdown, a spreadsheet or a terminal. */
export const TRICKY = [
  '</dd></details></script><script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">',
  "]]></failure><!-- &amp; &nbsp; \"'",
  "```\n# Heading\n````\n![picture](picture.png) | *cell* <b>bold</b>",
  "=1+1",
  "\u001b[2J\u009b31m\u202e\u0000\r\ud800\uffff",
];

export function caseRow(sample, outcome, more = {}) {
  const { eval: name = "sums", target = "small" } = more;
  const value = { passed: 1, failed: 0 }[outcome] ?? null;
  return {
    ...{ key: `${name}/${sample}@${target}`, eval: name, sample: String(sample), target, params: {}, trial: 0 },
    outcome,
    prompt: [{ role: "user", content: `What is ${sample} + 0?` }],
    expected: sample,
    response: value === null ? null : `It is ${value ? sample : "nothing"}.`,
    scores: value === null ? [] : [{ scorer: "number", outcome, value, reason: value ? "Right." : "No number." }],
    ...{ aggregate: value, attempts: 1, error: outcome === "errored" ? "HTTP 503" : null, claim: null },
    ...more,
  };
}

export function summaryOf(rows, plan = [], notes = new Map()) {
  const tally = newTally(plan);
  for (const row of rows) countCase(tally, row);
  return { ...summaryOfTally(tally, "run-1", notes), suite: "maths", threshold: 0.5 };
}

export async function reportOf(format, rows, summary = summaryOf(rows)) {
  let text = "";
  for await (const part of renderReport(format, summary, rows)) text += part;
  return text;
}
