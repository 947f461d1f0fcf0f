import { printable } from "@tenure/contracts";
import { Summary } from "@tenure/evals/results";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, it } from "vitest";
import { csvRow, percent, REPORT_FORMATS, renderReport, resultsTable, targetsTable } from "./index.ts";
import { caseRow, reportOf, summaryOf, TRICKY } from "./run.fixture.ts";

const ROWS = [caseRow(1, "passed"), caseRow(2, "failed"), caseRow(3, "errored")];

const PIECES = [...TRICKY, ..." \n\t\\`*_[]()<>|&~#$!=@,;\"'aé😀", "\r\n", "www.a.example", "https://a.example"];
const anyText = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 });

/** A failed case with `text` wherever a model or a user can put text. */
const rowWith = (text) =>
  caseRow(`s${text}`, "failed", {
    ...{ eval: `e${text}`, target: `t${text}`, params: { axis: text }, response: text, error: text, tags: [text] },
    scores: [{ scorer: text, outcome: "failed", value: 0, reason: text }],
  });

/** Every element of an XML document. It throws unless the document is well formed. */
function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, text: "", ...attributes }));
  parser.on("text", (text) => {
    if (elements.length > 0) elements.at(-1).text += text;
  });
  parser.write(xml).close();
  return elements;
}

const markdown = new MarkdownIt({ html: true, linkify: true });
const tagsOf = (text) => markdown.render(text).match(/<\/?\w+/g);

describe("every format", () => {
  it.each(REPORT_FORMATS)("%s shows a scorer's metrics", async (format) => {
    const metrics = { followed: { numerator: 5, denominator: 8 } };
    const row = caseRow(1, "passed", { scores: [{ scorer: "s", outcome: "passed", value: 1, metrics }] });
    expect(await reportOf(format, [row])).toMatch(/followed.*(62\.50?%|0\.625|\b5,("denominator":)?8)/s);
  });

  it.each(REPORT_FORMATS)("%s holds nothing that could drive a terminal", async (format) => {
    const report = await reportOf(format, TRICKY.map(rowWith));
    expect(report).toContain("=1+1");
    expect(report).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  });

  it.each(REPORT_FORMATS)("%s can be written for a run with no results", async (format) => {
    expect(await reportOf(format, [])).not.toMatch(/undefined|NaN|Infinity/);
  });

  it.each(["jsonl", "csv", "junit", "md", "html"])(
    "%s reads no row ahead, and ends a walk it leaves",
    async (format) => {
      const walk = { read: 0, ended: false };
      function* rows() {
        try {
          while (walk.read < 100) yield caseRow(++walk.read, "failed");
        } finally {
          walk.ended = true;
        }
      }
      for await (const part of renderReport(format, summaryOf(ROWS), rows())) if (part.includes("sums/3@small")) break;
      expect(walk).toEqual({ read: 3, ended: true });
    },
  );
});

describe("json and jsonl", () => {
  it("give back the summary and each row exactly", async () => {
    const rows = [...ROWS, ...TRICKY.map(rowWith)];
    const summary = JSON.parse(await reportOf("json", rows));
    expect(summary).toEqual(summaryOf(rows));
    expect(Summary.is(summary)).toBe(true);
    expect((await reportOf("jsonl", rows)).trimEnd().split("\n").map(JSON.parse)).toEqual(rows);
  });
});

describe("csv", () => {
  it("has a row for each case and a column for each axis", async () => {
    const measured = { params: { shots: 5 }, usage: { inputTokens: 3, outputTokens: 4 }, response: 'A, "b"\r\nc' };
    expect(parse(await reportOf("csv", [caseRow(0, "passed", measured), ...ROWS]), { columns: true })).toMatchObject([
      { "params.shots": "5", outputTokens: "4", response: measured.response, expected: "0", aggregate: "1" },
      { key: "sums/1@small", prompt: "What is 1 + 0?", "params.shots": "" },
      { outcome: "failed", reasons: "number failed: No number." },
      { outcome: "errored", error: "HTTP 503", aggregate: "" },
    ]);
  });

  it("marks what a spreadsheet would run as text, and leaves numbers alone", () => {
    const formulas = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =A1", "\r\n=A1", "\tA1"];
    expect(parse(csvRow(formulas))).toEqual([formulas.map((formula) => `'${formula}`)]);
    expect(csvRow(["-7.5", -7, "a;=A1", null, true])).toBe('-7.5,-7,"a;=A1",,true\n');
  });

  it("keeps any text in its own cell", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const [[cell, next], ...more] = parse(csvRow([`a${text.toWellFormed()}`, "b"]));
        expect([printable(cell), next, more]).toEqual([printable(`a${text.toWellFormed()}`), "b", []]);
      }),
    );
  });
});

describe("graded scores, reasoning and endings", () => {
  const rows = [
    caseRow(1, "passed", { aggregate: 0.75 }),
    caseRow(2, "failed", { reasoning: "Perhaps 2?", response: "", cutOff: true }),
    caseRow(3, "failed", { refused: true }),
  ];
  const summary = summaryOf(rows);
  const [low] = summary.results[0].scoreInterval;

  it.each([
    ["md", ["| 0.250 |", low.toFixed(3), "1 cut off, 1 refused", "Reasoning: Perhaps 2?"]],
    [
      "html",
      ["mean score 0.250", low.toFixed(3), "1 cut off, 1 refused", '<dt>Reasoning</dt><dd tabindex="0">Perhaps 2?'],
    ],
    ["junit", ['meanScore" value="0.25"', `value="${low},`, '"cutOff" value="1"', "Reasoning:\nPerhaps 2?"]],
    ["csv", ["reasoning,cutOff,refused", "Perhaps 2?,true,false", ",false,true"]],
  ])("are in %s", async (format, parts) => {
    const report = await reportOf(format, rows, summary);
    for (const part of parts) expect(report).toContain(part);
  });
});

describe("junit", () => {
  it("has the attributes that Ant's schema requires, and no others", async () => {
    const summary = { ...summaryOf(ROWS), startedAt: "2025-03-04T05:06:07.890Z" };
    const elements = elementsOf(await reportOf("junit", ROWS, summary));
    const keys = elements.map(({ tag, text, ...attributes }) => [tag, Object.keys(attributes).sort().join(" ")]);
    expect(Object.fromEntries(keys)).toEqual({
      testsuites: "",
      testsuite: "errors failures hostname id name package skipped tests time timestamp",
      properties: "",
      property: "name value",
      testcase: "classname name time",
      failure: "message type",
      error: "message type",
      "system-out": "",
      "system-err": "",
    });
    expect(elements[1].timestamp).toBe("2025-03-04T05:06:07");
  });

  it("tells failures from errors, and lists the cases that never ran", async () => {
    const planned = (target, cases) => ({ eval: "sums", target, params: {}, cases, trials: 1 });
    const notes = new Map([["hosted", { note: "API_KEY is not set.", skipped: true }]]);
    const summary = summaryOf(ROWS, [planned("small", 4), planned("hosted", 1)], notes);
    const elements = elementsOf(await reportOf("junit", ROWS, summary));
    expect(elements).toContainEqual(expect.objectContaining({ name: "run", value: "run-1" }));
    expect(elements.filter(({ tag }) => !/^(propert|system)/.test(tag))).toMatchObject([
      { tag: "testsuites" },
      { tag: "testsuite", name: "maths", tests: "5", failures: "1", errors: "2", skipped: "1" },
      { tag: "testcase", classname: "sums.small", name: "sums/1@small" },
      { tag: "testcase", name: "sums/2@small" },
      { tag: "failure", message: "No number.", text: expect.stringContaining("Response:\nIt is nothing.") },
      { tag: "testcase", name: "sums/3@small" },
      { tag: "error", message: "HTTP 503" },
      { tag: "testcase", classname: "sums.small" },
      { tag: "error", message: "This case has not run yet." },
      { tag: "testcase", classname: "sums.hosted" },
      { tag: "skipped", message: "API_KEY is not set." },
    ]);
  });

  it("keeps any text as text", async () => {
    const shape = elementsOf(await reportOf("junit", [rowWith("a")])).map(({ tag }) => tag);
    await fc.assert(
      fc.asyncProperty(anyText, async (text) => {
        expect(elementsOf(await reportOf("junit", [rowWith(text)])).map(({ tag }) => tag)).toEqual(shape);
      }),
    );
    expect(elementsOf(await reportOf("junit", [rowWith(TRICKY[1])])).at(-3).message).toBe(TRICKY[1]);
  });

  it("keeps the start and the end of a long response, and splits no character", async () => {
    const response = `Start${"😀".repeat(100_000)}The end`;
    const { text } = elementsOf(await reportOf("junit", [caseRow(1, "failed", { response })])).at(-3);
    expect(text).toMatch(/Start😀+ \[…196,014 characters left out…\] 😀+The end/u);
  });
});

describe("md", () => {
  it("gives the figures, the way to finish, and the first cases that did not pass", async () => {
    const failures = Array.from({ length: 12 }, (_, index) => caseRow(index + 4, "failed"));
    const report = await reportOf("md", [...ROWS, ...failures]);
    expect(report).toContain("15 cases: 1 passed, 13 failed, 1 errored.");
    expect(report).toContain("| sums | small | 7.1% | 1.3% to 31.5% | 1 | 13 | 1 |");
    expect(report).toContain("tenure eval --resume run-1");
    expect(report.match(/^### /gm)).toHaveLength(10);
    expect(report).toContain("the other 4 cases");
  });

  it("keeps any text as text", async () => {
    const shape = tagsOf(await reportOf("md", [rowWith("a")]));
    await fc.assert(
      fc.asyncProperty(anyText, async (text) => {
        expect(tagsOf(await reportOf("md", [rowWith(text)]))).toEqual(shape);
      }),
    );
  });
});

describe("html", () => {
  const many = (count, outcome) => Array(count).fill(caseRow(1, outcome, { prompt: undefined }));

  it.each([
    [[20_000, 1, 0], [19_999, 1, 0], "19,999 of the 20,000 passed cases."],
    [[5, 20_000, 0], [0, 20_000, 0], "0 of the 5 passed cases."],
    [[0, 10_001, 10_001], [0, 10_000, 10_000], "10,000 of the 10,001 failed cases, and 10,000 of the 10,001 errored"],
  ])("of %j passes, failures and errors lists %j, and says so", async (counts, listed, caveat) => {
    const outcomes = ["passed", "failed", "errored"];
    const page = await reportOf(
      "html",
      outcomes.flatMap((outcome, index) => many(counts[index], outcome)),
    );
    expect(outcomes.map((outcome) => page.split(`data-outcome="${outcome}"`).length - 1)).toEqual(listed);
    expect(page.includes(`This page lists ${caveat}`)).toBe(true);
  });
});

describe("what is not known", () => {
  const planned = (target) => ({ eval: "sums", target, params: {}, cases: 4, trials: 1 });
  const rowsOf = (target, outcomes) => outcomes.map((outcome, index) => caseRow(index, outcome, { target }));
  const rows = [
    ...rowsOf("steady", ["passed", "passed", "failed", "errored"]),
    ...rowsOf("broken", ["passed", "errored", "errored", "errored"]),
    ...rowsOf("slow", ["passed"]),
  ];
  const summary = summaryOf(rows, ["steady", "broken", "slow"].map(planned));

  it.each(["md", "html", "junit"])("%s calls a killed run incomplete", async (format) => {
    const report = await reportOf(format, rows, { ...summary, status: "running", observed: { ownerGone: true } });
    expect(report).toMatch(/incomplete(<|"|: its process has died)/i);
    expect(report).not.toMatch(/still going|[>"]running/);
  });

  it.each(["md", "html", "junit"])("%s ranks no target that has scored half of its cases or fewer", async (format) => {
    const caveats = new Set((await reportOf(format, rows, summary)).match(/not ranked: [\w ,]*scored/g));
    expect([...caveats]).toEqual(["not ranked: 3 errored, 1 scored", "not ranked: 3 pending, 1 scored"]);
  });

  it("leaves its threshold undecided, unless the run stopped early", () => {
    const verdicts = (more) => targetsTable({ ...summary, ...more }).rows.map((cells) => cells[3]);
    expect(verdicts({})).toEqual(["met", "undecided", "undecided"]);
    expect(verdicts({ stoppedEarly: {} })).toEqual(["met", "undecided", "met"]);
  });
});

describe("tables", () => {
  it("have only the columns that say something", () => {
    const titles = (table) => table.columns.map(({ title }) => title);
    const rows = [0, 1].map((trial) => caseRow(1, trial ? "passed" : "failed", { trial, costUsd: 0.002 }));
    const summary = summaryOf(rows, [{ eval: "sums", target: "small", params: {}, cases: 2, trials: 2 }]);
    expect(titles(resultsTable(summary)).join()).toBe("Eval,Target,Pass rate,95% interval,pass@2,Passed,Failed");
    expect(targetsTable(summary).rows).toEqual([["small", "50.0%", "met", "1", "1", "$0.0040"]]);
  });

  it("never round to all or none", () => {
    expect([0, 0.00001, 0.99999, 1, null].map(percent)).toEqual(["0.0%", "0.1%", "99.9%", "100.0%", "–"]);
  });
});
