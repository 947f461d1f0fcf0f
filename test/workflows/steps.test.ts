import { findTask, readLogs, readOutput } from "@tenure/queries";
import { cancelAndStop, driveTask, takeTask } from "@tenure/runner";
import { describe, expect, test } from "vitest";
import { linger, note, team } from "./team.fixture.ts";

const needs = { units: 1 };

describe("a step's output", () => {
  test("reaches later steps as data, whatever it holds", async () => {
    const { admin, trace, write } = await team();
    const awkward = `a "b" 'c' $(touch made) \`touch made\`; touch made {{item}}`;
    write("value", awkward);
    const { task } = await admin.submit([
      { name: "pre-pare", run: 'cat value > "$TENURE_OUTPUT"' },
      { name: "silent", run: ["true"] },
      { name: "each", forEach: { outputOf: "pre-pare" }, run: 'printf "%s\\n" "$TENURE_ITEM" >> trace' },
      { name: "use", run: 'set -u; printf "%s|%s\\n" "$TENURE_OUTPUT_PRE_PARE" "$TENURE_OUTPUT_SILENT" >> trace' },
      { name: "check", run: "test ! -e made" },
    ]);
    expect([task.status, ...trace()]).toEqual(["Done", JSON.stringify(awkward), `${JSON.stringify(awkward)}|`]);
  });

  test.each([
    ['head -c 20000 /dev/zero | tr "\\0" x > "$TENURE_OUTPUT"', "is over 16 KiB"],
    ['printf "a\\0b" > "$TENURE_OUTPUT"', "is not text"],
    ['mkfifo "$TENURE_OUTPUT"', "is not a plain file"],
    ['echo hub_0123456789abcdef > "$TENURE_OUTPUT"', "holds a secret"],
  ])("from `%s` fails the step", async (run, reason) => {
    const trainer = await (await team()).person("trainer", { HUB_TOKEN: "hub_0123456789abcdef" });
    const { task } = await trainer.submit([{ name: "only", run }]);
    expect(task).toMatchObject({ status: "Failed", reason: expect.stringContaining(reason) });
  });
});

test("a step is tried again up to its retries, and `retry` repeats no finished step", async () => {
  const { admin, trace, write } = await team();
  const train = { name: "train", run: `${note("train $TENURE_ATTEMPT")}; test -e mended`, needs };
  const { id, task } = await admin.submit([
    { name: "prepare", run: note("prepare") },
    { ...train, retries: 2, retryDelay: "1ms" },
  ]);
  expect(task).toMatchObject({ status: "Failed", step: 1, reason: "exited with code 1" });
  const { position } = admin.runtime.state;
  write("mended", "");
  expect((await admin.retry(id)).task.status).toBe("Done");
  expect(trace()).toEqual(["prepare", "train 1", "train 2", "train 3", "train 1"]);
  const outcomes = async (at) => (await admin.detail(id, at)).attempts.map(({ outcome }) => outcome).join(" ");
  expect([await outcomes({ position }), await outcomes()]).toEqual([
    "done failed failed failed",
    "done failed failed failed done",
  ]);
});

test("needs that nothing could meet are refused before any step runs, unless the user will wait", async () => {
  const { admin, trace } = await team();
  const steps = [
    { name: "prepare", run: note("prepare") },
    { name: "train", run: "true", needs: { units: 2 }, retries: 1 },
  ];
  await expect(admin.submit(steps)).rejects.toThrow(/^Step train: Nothing here could ever give 2 units/);
  expect(trace()).toEqual([]);
  expect(await admin.submit(steps, {}, { waitMs: 1 })).toMatchObject({
    end: { kind: "no-capacity" },
    task: { step: 1 },
  });
});

describe("a fan-out", () => {
  const sweep = (more) => ({
    name: "sweep",
    forEach: ["a", "b", "c"],
    run: `${note("$TENURE_ITEM")}; [ $TENURE_ITEM != b ] || [ -e mended ] && echo "$TENURE_ITEM!" > "$TENURE_OUTPUT"`,
    ...more,
  });

  test.each([
    ["all", "Failed"],
    ["best-effort", "Done"],
    [{ atLeast: 2 }, "Done"],
    [{ atLeast: 3 }, "Failed"],
  ])("with one failure in three and the join %j is %s", async (join, status) => {
    const { admin } = await team();
    const { task } = await admin.submit([sweep({ join })]);
    expect([task.status, task.results[0]?.output]).toEqual([
      status,
      status === "Done" ? '{"a":"a!","c":"c!"}' : undefined,
    ]);
  });

  test("with failFast starts no more items once it cannot succeed, and a retry runs only those that are not done", async () => {
    const { admin, trace, write } = await team();
    const { id, task } = await admin.submit([sweep({ parallel: 1, failFast: true })]);
    expect(task.reason).toMatch(/^1 of 3 items succeeded, and it needs 3\. sweep\[b\], task \w+, is Failed/);
    write("mended", "");
    expect((await admin.retry(id)).task.results[0].output).toBe('{"a":"a!","b":"b!","c":"c!"}');
    expect(trace()).toEqual(["a", "b", "b", "c"]);
  });

  test("claims units for each item, so that no two share one", async () => {
    const { admin, claims } = await team(2);
    const run = 'mkdir "unit-$TENURE_UNITS" && sleep 0.02 && rmdir "unit-$TENURE_UNITS"';
    const { id, task } = await admin.submit([{ name: "sweep", forEach: [1, 2, 3, 4, 5, 6], needs, run }]);
    expect([task.status, (await admin.detail(id)).children.length, await claims()]).toEqual(["Done", 6, []]);
  });

  test("is Blocked by an item whose effect is unknown, until a person rules on that item", async () => {
    const { admin, trace } = await team();
    const run = `${note("$TENURE_ITEM")}; [ $TENURE_ITEM = a ] || kill -9 $$`;
    const { id, task } = await admin.submit([
      sweep({ run, forEach: ["a", "b"], kind: "side-effecting", join: "best-effort" }),
    ]);
    expect([task.status, (await admin.retry(id)).task.status]).toEqual(["Blocked", "Blocked"]);
    await admin.retry(task.children[1], { ruling: "assume-done" });
    expect([(await admin.retry(id)).task.status, trace().sort()]).toEqual(["Done", ["a", "b"]]);
  });
});

describe("a task that comes after another", () => {
  test("is Blocked until that one is Done", async () => {
    const { admin, trace, write } = await team();
    const first = await admin.start([{ name: "first", run: `until [ -e go ]; do sleep 0.02; done; ${note("first")}` }]);
    const second = await admin.start([{ name: "second", run: note("second") }], { after: first.id.slice(0, 8) });
    await expect.poll(async () => (await admin.detail(second.id)).status).toBe("Blocked");
    write("go", "");
    expect([(await second.done).task.status, ...trace()]).toEqual(["Done", "first", "second"]);
  });

  test("fails if that one ends otherwise", async () => {
    const { admin } = await team();
    const first = await admin.start([{ name: "first", run: linger("first") }]);
    const second = await admin.start([{ name: "second", run: "true" }], { after: first.id });
    await cancelAndStop(admin.runtime, first.id);
    expect((await second.done).task).toMatchObject({
      status: "Failed",
      reason: expect.stringMatching(/is Cancelled$/),
    });
  });
});

test("a detached task waits for a worker, and its submitter reads its output from the log", async () => {
  const { admin, person } = await team();
  const trainer = await person("trainer");
  const steps = [
    { name: "one", run: "echo first" },
    { name: "two", forEach: ["x"], run: "echo second" },
  ];
  const { id, task } = await trainer.submit(steps, {}, { detach: true });
  expect([task.status, task.owner]).toEqual(["Submitted", undefined]);
  const chain = await takeTask(admin.runtime, id, false);
  await driveTask(admin.runtime, chain, { ...admin.options, output: { shared: true } });
  let text = "";
  for await (const chunk of readOutput(trainer.runtime, id, {})) text += chunk;
  expect(text).toBe("--- one\nfirst\n--- two\n[x] second\n");
  expect(await trainer.detail(id)).toMatchObject({ status: "Done", children: [{ status: "Done" }] });
});

describe("an eval step", () => {
  const suite = (command) => ({
    evals: [
      { name: "e", samples: [{ q: "1" }, { q: "2" }], prompt: "{{q}}", scorers: [{ type: "equals", value: "good" }] },
    ],
    targets: [{ name: "model", command }],
    concurrency: { global: 1 },
  });

  test("sees earlier outputs, and stops the workflow below its threshold", async () => {
    const { admin, trace, write } = await team();
    write("suite.json", suite('echo "$TENURE_OUTPUT_TRAIN"'));
    const { id, task } = await admin.submit([
      { name: "train", run: '{ [ -e better ] && echo good || echo bad; } > "$TENURE_OUTPUT"' },
      { name: "evaluate", eval: "suite.json" },
      { name: "publish", run: note("$TENURE_OUTPUT_EVALUATE") },
    ]);
    expect([task.reason, trace()]).toEqual([expect.stringContaining("below the threshold"), []]);
    write("better", "");
    await admin.rewind("last", "train");
    await admin.retry("last");
    const { status, children } = await admin.detail(id);
    expect([status, children.length, trace()]).toEqual(["Done", 2, [children[1].task]]);
  });

  test("of a detached task leaves what its server printed in the log, under the run", async () => {
    const { admin, person, write } = await team();
    const serve = { needs, command: "echo out of memory; exit 1" };
    write("suite.json", { ...suite(""), targets: [{ name: "ours", api: "openai", model: "m", serve }] });
    const trainer = await person("trainer");
    const { id } = await trainer.submit([{ name: "evaluate", eval: "suite.json" }], {}, { detach: true });
    const chain = await takeTask(admin.runtime, id, false);
    const { task } = await driveTask(admin.runtime, chain, {
      ...admin.options,
      output: { shared: true },
    });
    const run = await findTask(trainer.runtime, task.children[0]);
    let text = "";
    for await (const chunk of readLogs(trainer.runtime, run.id, run.task, { follow: trainer.options.signal }))
      text += chunk;
    expect([task.status, text]).toEqual(["Failed", "--- ours\nout of memory\n"]);
  });

  test("resumes its run on a retry, and pays for no case twice", async () => {
    const { admin, trace, traced, write } = await team();
    write("suite.json", suite(`q=$(cat); ${note("$q")}; [ $q = 1 ] || [ -e go ] || sleep 600; echo good`));
    const { id, done } = await admin.start([{ name: "evaluate", eval: "suite.json" }]);
    await traced("2");
    await cancelAndStop(admin.runtime, id);
    await done;
    write("go", "");
    expect([(await admin.retry(id)).task.status, trace()]).toEqual(["Done", ["1", "2", "2"]]);
  });
});
