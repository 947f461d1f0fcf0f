import { join } from "node:path";
import { Suite } from "@tenure/evals/suite";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { damaged, folder, refusalOf, samplesIn, write } from "../files.fixture.ts";
import { checkMatrixSize, loadSuite, suiteFrom } from "../index.ts";

write("test.jsonl", '{"question": "1+1?", "answer": 2, "old": {"answer": "2"}}\n');
write("mine.js", "");

const SUITE = `name: maths
evals:
  - name: sums
    dataset: { path: test.jsonl, expected: answer }
    prompt: "{{question}} Be {{style}}."
    scorers:
      - { type: number }
      - { type: not, scorer: { type: judge, judge: grader, rubric: "It guesses." } }
judges:
  - { name: grader, api: anthropic, model: big }
targets:
  - name: hosted
    api: openai
    model: some-model
    baseUrl: https://api.example.com:8443/v1/
    params: { temperature: 0.70, maxTokens: 1024 }
    timeout: 2m
  - name: ours
    api: openai
    model: checkpoint
    serve:
      needs: { gpus: 2, minMemory: 40G, maxLatency: 1s }
      command: [vllm, serve, --port, "{{port}}", --util, 0.90]
  - { name: earlier, recorded: { field: old.answer } }
  - { name: script, command: ./answer.sh }
  - { name: function, module: mine.js }
axes: { style: [terse, verbose] }
threshold: 0.80
concurrency: { global: 0, providers: { ours: 4 }, baseBackoff: 500ms }
`;

const load = (text, name = "suite.yaml") => loadSuite(write(name, text));

describe("a suite file", () => {
  it("resolves to what a run pins", async () => {
    const suite = await load(SUITE);
    expect(Suite.is(suite)).toBe(true);
    expect(JSON.parse(JSON.stringify(suite))).toStrictEqual(suite);
    expect(suite).toMatchObject({ name: "maths", folder, trials: 1, threshold: 0.8 });
    expect(suite.concurrency).toEqual({ global: 1, providers: { ours: 4 }, baseBackoffMs: 500 });
    expect(suite.evals[0].dataset).toMatchObject({ path: join(folder, "test.jsonl"), format: "jsonl", size: 1 });
    expect(suite.targets).toMatchObject([
      {
        baseUrl: "https://api.example.com:8443/v1",
        provider: "api.example.com:8443",
        timeoutMs: 120_000,
        params: { temperature: 0.7 },
      },
      {
        baseUrl: "http://127.0.0.1:{{port}}/v1",
        serve: {
          needs: { gpus: 2, minMemoryMiB: 40_960, maxLatencyMs: 1000 },
          command: ["vllm", "serve", "--port", "{{port}}", "--util", "0.90"],
        },
      },
      { kind: "recorded", field: "old.answer" },
      { kind: "command", command: ["sh", "-c", "./answer.sh"] },
      { kind: "module", path: join(folder, "mine.js"), export: "default" },
    ]);
  });

  it("sends the usual key only to the provider's own address", async () => {
    const { targets, judges } = await load(SUITE);
    expect([...judges, ...targets].flatMap(({ apiKeyEnv }) => apiKeyEnv ?? [])).toEqual(["ANTHROPIC_API_KEY"]);
  });

  it("reads the same as JSON, as a value, and as Windows saves it", async () => {
    const value = parse(SUITE.replace("0.90", '"0.90"'));
    const { file: _, ...clean } = await load(SUITE);
    expect(await load(JSON.stringify(value, null, "\t"), "suite.json")).toMatchObject(clean);
    expect(await suiteFrom(value, folder)).toEqual(clean);
    expect(await load(`\ufeff${SUITE.replaceAll("\n", "\r\n")}`)).toMatchObject(clean);
  });

  it("takes quoted numbers, and prices for cached tokens", async () => {
    const price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
    const { targets } = await load(
      SUITE.replace("0.70", '"0.7"').replace("timeout: 2m", `price: ${JSON.stringify(price)}`),
    );
    expect(targets[0]).toMatchObject({ params: { temperature: 0.7 }, price });
  });

  it("keeps inline samples as typed, takes `input` as the prompt, and follows anchors", async () => {
    const { evals, targets, name } = await load(`x-local: &local { api: openai, baseUrl: "http://localhost:1/v1" }
evals:
  - { name: e, system: Hi, scorers: [equals], samples: [{ id: 007, input: a, expected: [1.10, 2] }, { input: b, expected: no }] }
targets: [{ <<: *local, name: t, model: 3.10 }]`);
    expect([name, targets[0].model]).toEqual(["suite", "3.10"]);
    expect(evals[0].prompt).toEqual([{ role: "system", content: "Hi" }, "{{input}}"]);
    expect(await samplesIn(evals[0].dataset)).toMatchObject([
      { id: "007", expected: ["1.10", 2] },
      { id: "2", expected: "no" },
    ]);
  });
});

describe("a faulty suite", () => {
  it.each([
    ["    prompt:", "    promt:", 'suite.yaml:5: evals[0].promt: Unknown key "promt". Did you mean "prompt"?'],
    ["baseUrl", "base_url", /:15: .*Did you mean "baseUrl"/],
    ["type: number", "type: numbr", /:7: .*Did you mean "number"/],
    ["type: number", "type: number, ignoreCase: true", /:7: .*Unknown key "ignoreCase"/],
    ["type: number", "type: regex, value: '(a'", /:7: .*Unterminated group/],
    ["type: number", "type: number, extract: '[a'", /:7: .*extract: Invalid regular expression/],
    ["type: number", 'type: regex, value: "\\d"', /:7: .*single quotes/],
    ["type: number", "type: json, schema: { requried: [a] }", /:7: .*not a valid JSON Schema.*requried/],
    ["type: number", "type: module, path: gone.js", /:7: .*There is no file gone.js/],
    ["type: number", "type: equals, value: '{{anwser}}'", /test.jsonl:1: .*Did you mean "answer"/],
    ["judge: grader", "judge: gradr", /:8: evals\[0\].scorers\[1\].scorer.judge: .*Did you mean "grader"/],
    ["name: ours", "name: hosted", /:18: .*Two targets are named "hosted"/],
    ["    model: some-model\n", "", /:12: targets\[0\]: "model" is missing/],
    ["command: ./answer.sh", "command: a, module: b", /:25: .*exactly one of these keys/],
    ["0.80", "80", /:28: threshold: Expected a number from 0 to 1, but found 80/],
    ["2m", "30", /:17: .*not a duration/],
    ["gpus: 2", "gpus: 2, units: 1", /:22: .*not both/],
    ["0.70", '"{{heat}}"', /:16: .*not an axis/],
    ["0.70", "n/a", /:16: targets\[0\].params.temperature: Expected a number/],
    ["name: maths", "```yaml\nname: maths", /:1: .*code fence/],
    ["name: maths", "name:\u00a0maths", /:1: .*no-break space/],
    ["threshold", "---\nthreshold", /:28: A second document/],
    ["0.90]", "0.90]\n      replicas: 0", /:24: .*replicas: Expected a whole number from 1 to 1000/],
    ["0.90]", "0.90]\n      replicas: { min: 3, max: 2 }", /:24: .*above `max`/],
    ["0.90]", "0.90]\n      replicas: 2\n    baseUrl: http://localhost:8000/v1", /:18: .*a port of its own/],
    ["ours: 4", "our: 4", /:29: .*Did you mean "ours"/],
    ["verbose", "terse", /:27: .*given twice/],
    ["name: maths", "threshold: 1", /:28: The key "threshold" is given twice/],
    ['"{{question}} Be {{style}}."', "{{question}}", /:5: Put text that starts with "{{" in quotes/],
    ['"{{question}} Be {{style}}."', "Q: {{question}}", /:5: .*in quotes/],
    ['    prompt: "{{question}} Be {{style}}."\n', "", /:3: .*has no prompt/],
    ["    prompt:", "\tprompt:", /:5: .*Indent with spaces/],
    ["test.jsonl", "gone.jsonl", /:4: .*gone.jsonl: There is no such file/],
    ["test.jsonl", "book.xlsx", /:4: .*Add `format/],
    ["old.answer", "old.anser", /test.jsonl:1: .*the target earlier needs. Did you mean "old.answer"/],
    [
      "dataset: { path: test.jsonl, expected: answer }",
      "samples:\n      - {}",
      /:5: evals\[0\].samples\[0\]: This row has no field/,
    ],
  ])("with %j changed to %j is refused at its line", async (from, to, message) => {
    expect(await refusalOf(load(SUITE.replace(from, to)))).toMatch(message);
  });

  it.each(["apiKey: sk-secret", "apiKeyEnv: sk-secret", "baseUrl: https://me:sk-secret@example.com"])(
    "with %s is refused without repeating the secret",
    async (line) => {
      const message = await refusalOf(load(SUITE.replace(/baseUrl.*/, line)));
      expect(message).toMatch(/:15: .*apiKeyEnv/);
      expect(message).not.toContain("sk-secret");
    },
  );

  it("is told from a dataset", async () => {
    expect(await refusalOf(load("question,answer\n", "sums.csv"))).toMatch("sums.csv: This is a dataset");
  });

  it("has all its malformed parts named at once", async () => {
    const message = await refusalOf(load(SUITE.replace("2m", "soon").replace("0.80", "high")));
    expect(message.match(/^suite.yaml:\d+/gm)).toEqual(["suite.yaml:17", "suite.yaml:28"]);
  });

  it("never crashes the loader, whatever value is put wherever", async () => {
    const paths = (value) =>
      typeof value === "object"
        ? Object.entries(value).flatMap(([key, child]) => [[key], ...paths(child).map((path) => [key, ...path])])
        : [];
    const clean = parse(SUITE);
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...paths(clean)), fc.jsonValue({ maxDepth: 2 }), async (path, value) => {
        const broken = structuredClone(clean);
        path.slice(0, -1).reduce((holder, key) => holder[key], broken)[path.at(-1)] = value;
        const result = await suiteFrom(broken, folder).catch((thrown) => thrown);
        expect(result instanceof Error ? result.name === "TenureError" : Suite.is(result)).toBe(true);
      }),
      { numRuns: 300 },
    );
  });
});

describe("a damaged suite file", () => {
  it("loads or is refused by name, wherever it is cut or mistyped", async () => {
    await fc.assert(
      fc.asyncProperty(damaged(SUITE), async (text) => {
        const result = await load(text).catch((thrown) => thrown);
        if (result instanceof Error)
          expect(await refusalOf(Promise.reject(result))).toMatch(/^(suite.yaml|test.jsonl)/);
        else expect(Suite.is(result)).toBe(true);
      }),
      { numRuns: 150 },
    );
  });
});

describe("limits", () => {
  const laughs = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`).join("\n");
  const axes = Array.from({ length: 40 }, (_, i) => `a${i}: [1, 2]`).join();

  it.each([
    ["an empty file", "", /Expected a mapping with evals, targets/],
    ["a large file", "#".repeat(5 << 20), /larger than 4 MiB/],
    ["deep nesting", `a: ${"[".repeat(100)}${"]".repeat(100)}`, /64 levels/],
    ["very deep nesting", "[".repeat(4_000_000), /64 levels/],
    ["a file full of faults", 'a: "\\q" x\n'.repeat(400_000), /:1: Invalid escape/],
    ["a great many aliases", `- &a x\n${"- *a\n".repeat(2001)}`, /:2002: .*more than 2000 aliases/],
    ["an alias that holds itself", "a: &a [*a]", /64 levels/],
    ["aliases that multiply", `a0: &a0 [x]\n${laughs}`, /aliases/],
    ["a huge matrix", SUITE.replace("style: [terse, verbose]", axes), /:27: .*limit is 100,000/],
  ])("refuse %s", async (_name, text, message) => {
    expect(await refusalOf(load(text))).toMatch(message);
  });

  it.each([
    ["quoted text", `"${"word\n  ".repeat(6000)}"`],
    ["list", `[${"word,\n  ".repeat(6000)}]`],
  ])("let a large file through, though its opening ends inside a %s", async (_name, value) => {
    expect(await load(`x-notes: ${value}\n${SUITE}`)).toMatchObject({ name: "maths" });
  });

  it("hold for a matrix that flags have grown", () => {
    const planned = { name: "big", samples: 1_000_000, targets: [..."abcde"], axes: { style: ["terse", "verbose"] } };
    expect(() => checkMatrixSize([{ ...planned, trials: 10 }])).not.toThrow();
    expect(() => checkMatrixSize([{ ...planned, trials: 11 }])).toThrow("110,000,000 cases");
  });
});
