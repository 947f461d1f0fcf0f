import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { inTurn, QUOTA_GONE } from "../support/model-server.ts";
import { newUser } from "../support/tenure.ts";
import { echo, hosted, modelServer, never, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { sevenTokens, stuckAfterFour } from "./evals-runs.fixture.ts";
import { terminal } from "./machine.fixture.ts";

describe("a run", () => {
  it("covers the chosen matrix, and its dry run calls nothing", async () => {
    const [user, server] = [newUser(), await modelServer(echo)];
    const rows = numbers(6).map((row, index) => ({ ...row, tags: index % 2 ? "even" : "odd" }));
    const targets = [
      hosted("a", server),
      hosted("b", server),
      hosted("keyless", server, { apiKeyEnv: "NO_SUCH_KEY", optional: true }),
    ];
    const suite = writeSuite(user, { rows, targets, axes: { style: ["terse", "verbose", "rude"] } });
    const chosen = [
      "--targets",
      "a,key*",
      "--tag",
      "even",
      "--limit",
      "2",
      "--axis",
      "style=terse,rude",
      "--trials",
      "2",
      "--seed",
      "7",
    ];

    expect(await user.json("eval", suite, ...chosen, "--dry-run")).toMatchObject({
      cases: 16,
      skipped: { keyless: "NO_SUCH_KEY is not set" },
    });
    expect(server.requests).toEqual([]);
    expect(await summarised(user, "eval", suite, ...chosen, "--require-targets")).toMatchObject({
      code: 1,
      status: "complete",
      totals: { cases: 16, passed: 8, skipped: 8, inputTokens: 16, outputTokens: 8 },
    });
    const keys = ["2", "4"].flatMap((id) =>
      ["terse]#0", "terse]#1", "rude]#0", "rude]#1"].map((end) => `say/${id}@a[style=${end}`),
    );
    expect((await rowsOf(user)).map(({ key }) => key)).toEqual(keys);
    expect(server.requests.map(({ body }) => body.seed).sort()).toEqual([7, 7, 7, 7, 8, 8, 8, 8]);

    user.env.NO_SUCH_KEY = "found-at-last";
    expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({ code: 0, totals: { passed: 16 } });
    expect(server.requests).toHaveLength(16);
  });

  it.each([
    [["suite.json", "--targets", "nobody"], /No target matches "nobody"\. Choose from: old/],
    [["suite.json", "--tag", "none"], /No case is left/],
    [["suite.json", "--trials", "99999"], /limit is 10,000/],
    [["--resume", "last", "--limit", "3"], /cannot be used with/],
    [[], /Give one of/],
  ])("is refused for %j", async (args, message) => {
    const user = newUser();
    writeSuite(user, { targets: [{ name: "old", recorded: "expected" }] });
    expect(await user.run("eval", ...args)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  it("retries what may pass, keeps what was answered, and tells errors from failures (rules 4 to 6)", async () => {
    const failure = (status, body = "<html>Bad</html>") => ({ status, body });
    const scripts = {
      500: inTurn(failure(500), "ok"),
      502: inTurn(failure(502), "ok"),
      503: inTurn(failure(503), "ok"),
      529: inTurn(failure(529), "ok"),
      "last allowance": () => ({ text: "ok", headers: { "x-ratelimit-remaining-requests": "0" } }),
      "too long": () => failure(400, "The prompt is too long."),
      stalls: () => ({ text: "o k", fault: "stall" }),
      "cut off": () => ({ text: "o k", fault: "truncate" }),
      "upsets the scorer": () => "poison",
    };
    const server = await modelServer(({ prompt }) =>
      scripts[prompt]({ index: server.requests.filter((each) => each.prompt === prompt).length - 1 }),
    );
    const user = newUser();
    user.write(
      "scorer.mjs",
      'export default ({ response }) => { if (response === "poison") throw new Error("Ugh."); return true; };',
    );
    const rows = Object.keys(scripts).map((question) => ({ id: question, question }));
    const suite = writeSuite(user, {
      rows,
      scorers: [{ type: "module", path: "scorer.mjs" }],
      targets: [hosted("m", server, { idleTimeout: "500ms" })],
    });

    const run = await summarised(user, "eval", suite, "--max-retries", "1", "-j", "2");
    expect(run).toMatchObject({
      code: 3,
      status: "incomplete",
      results: [{ passed: 5, failed: 1, errored: 3, passRate: 5 / 6 }],
    });
    expect(
      Object.fromEntries((await rowsOf(user)).map((row) => [row.sample, `${row.outcome} ${row.attempts}`])),
    ).toEqual({
      ...{ 500: "passed 2", 502: "passed 2", 503: "passed 2", 529: "passed 2", "last allowance": "passed 1" },
      ...{ "too long": "failed 1", stalls: "errored 2", "cut off": "errored 2", "upsets the scorer": "errored 1" },
    });

    expect(run.stderr.match(/the first failed call/g)).toHaveLength(1);
    expect(await user.ok("report", "last")).toMatch(/^m, 1 case: HTTP 400: The prompt is too long\.$/m);

    const callsBefore = server.requests.length;
    scripts.stalls = scripts["cut off"] = () => "ok";
    user.write("scorer.mjs", "export default () => true;");
    expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({
      code: 1,
      status: "complete",
      totals: { passed: 8, failed: 1 },
    });
    expect(
      server.requests
        .slice(callsBefore)
        .map(({ prompt }) => prompt)
        .sort(),
    ).toEqual(["cut off", "stalls"]);
    expect(await rowsOf(user)).toHaveLength(9);
  });

  it("ends a call at --timeout", async () => {
    const [user, server] = [newUser(), await modelServer(never)];
    const suite = writeSuite(user, { rows: numbers(1), targets: [hosted("m", server)] });
    await summarised(user, "eval", suite, "--timeout", "50ms", "--max-retries", "0");
    expect(await rowsOf(user)).toMatchObject([{ outcome: "errored", error: expect.stringContaining("within 50ms") }]);
  });

  it("stops a target whose quota is gone after one wave, and a resume finishes it", async () => {
    let isBroke = true;
    const [user, rich, poor] = [
      newUser(),
      await modelServer(echo),
      await modelServer((request) => (isBroke ? QUOTA_GONE : echo(request))),
    ];
    const run = await summarised(
      user,
      "eval",
      writeSuite(user, { rows: numbers(100), targets: [hosted("poor", poor), hosted("rich", rich)] }),
    );
    expect(run).toMatchObject({
      code: 3,
      targets: [{ pending: 100, note: expect.stringContaining("exceeded your current quota") }, { passed: 100 }],
    });
    expect(poor.requests.length).toBeLessThanOrEqual(8);
    isBroke = false;
    expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({ code: 0, totals: { passed: 200 } });
    expect(rich.requests).toHaveLength(100);
  });

  it("stays under --max-cost over all its resumes, until a resume raises it", async () => {
    const [user, server] = [newUser(), await modelServer(sevenTokens)];
    const suite = writeSuite(user, {
      rows: numbers(30),
      targets: [hosted("m", server, { price: { input: 25_000, output: 0 } })],
    });
    expect(await summarised(user, "eval", suite, "--max-cost", "1.05")).toMatchObject({
      code: 3,
      totals: { passed: 10, costUsd: 1 },
    });
    expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("the cap of $1.05. Resume it with a higher --max-cost"),
      totals: { passed: 10 },
    });
    expect(await summarised(user, "eval", "--resume", "last", "--max-cost", "3")).toMatchObject({
      code: 0,
      totals: { costUsd: 3 },
    });
    expect(server.requests).toHaveLength(30);
  });
});

describe("an interrupted run", () => {
  it("exits with 130 at Ctrl-C, and is not resumed over an edited dataset", async () => {
    const { user, server, running } = await stuckAfterFour();
    running.child.kill("SIGINT");
    expect(await running.done).toMatchObject({ code: 130, stderr: expect.stringContaining("tenure eval --resume") });
    expect(await user.json("runs")).toMatchObject([
      { status: "incomplete", endedBecause: "interrupted by SIGINT", totals: { passed: 4, pending: 6 } },
    ]);

    appendFileSync(join(user.folder, "data.jsonl"), '{"question": "Say 11", "expected": "11"}\n');
    expect(await user.run("eval", "--resume", "last")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/data\.jsonl.*has changed/),
    });
    expect(server.requests).toHaveLength(10);
  });
});

it.skipIf(process.platform !== "linux")(
  "shows a bar and each provider's limit on a terminal, and neither in a pipe",
  async () => {
    const [user, server] = [
      newUser(),
      await modelServer((request) => (request.index === 0 ? { status: 429 } : never())),
    ];
    const keyless = await modelServer(() => ({ status: 401 }));
    const suite = writeSuite(user, { targets: [hosted("m", server, { provider: "example" }), hosted("k", keyless)] });
    const session = terminal(user);
    session.type(`tenure eval ${suite}\n`);
    await session.shows(/░ {2}0\/20 .*1 target stopped\s+example +limit 4, [4-7] in flight/);
    session.type("\x03");
    await session.shows(/Pass rate.*20 pending/s);

    const piped = await user.run("eval", "--resume", "last", "--timeout", "200ms", "--max-retries", "0");
    expect(piped.stdout + piped.stderr).not.toMatch(/░|in flight|\p{Cc}\[/u);
  },
);
