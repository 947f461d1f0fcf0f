import { outputFiles } from "@tenure/host";
import { TaskDetail, TaskList } from "@tenure/projections";
import { history, tasks } from "@tenure/queries";
import { cancelAndStop, deleteTask, planRewind } from "@tenure/runner";
import { describe, expect, test } from "vitest";
import { linger, note, team } from "./team.fixture.ts";

const needs = { units: 1 };
const prepare = { name: "prepare", run: note("prepare") };
const undoable = (name) => ({
  name,
  run: `${note(name)}; echo ${name}-id > "$TENURE_OUTPUT"`,
  compensate: note(`undo $TENURE_OUTPUT_${name.toUpperCase()}`),
});

describe("rule 6: every way out of a step frees its units", () => {
  test.each([
    ["done", { run: "true" }, "Done"],
    ["failed", { run: "false" }, "Failed"],
    ["not found", { run: ["no-such-program"] }, "Failed"],
    ["timed out", { run: "sleep 600", timeLimit: "50ms" }, "Failed"],
    ["timed out with its effect unknown", { run: "sleep 600", timeLimit: "50ms", kind: "side-effecting" }, "Blocked"],
    ["killed inside its shell", { run: "sh -c 'kill -9 $$' && true", kind: "side-effecting", retries: 1 }, "Blocked"],
  ])("%s", async (_, step, status) => {
    const { admin, claims } = await team();
    const { id, task } = await admin.submit([{ name: "train", needs, ...step }]);
    const [{ placements }] = (await admin.detail(id)).attempts;
    expect([task.status, placements.length, await claims()]).toEqual([status, 1, []]);
  });

  test.each([
    ["cancelled", (who, id) => cancelAndStop(who.runtime, id), "Cancelled"],
    ["deleted", (who, id) => deleteTask(who.runtime, id), "Cancelled"],
    ["rewound", (who, id) => who.rewind(id, "prepare"), "Submitted"],
  ])("%s, by the time the command returns", async (_, end, status) => {
    const { admin, person, claims, trace, traced } = await team();
    const { id, done } = await admin.start([prepare, { name: "train", needs, run: linger("train") }]);
    await traced("train");
    expect(await claims()).toHaveLength(1);
    expect(await end(await person("admin"), id)).toMatchObject({ problems: [] });
    expect([await claims(), trace().at(-1)]).toEqual([[], "train stopped"]);
    expect(await done).toMatchObject({ task: { status }, end: { kind: "superseded" } });
  });

  test("a task that is cancelled while it waits never starts", async () => {
    const { admin, trace, traced } = await team();
    const holder = await admin.start([{ name: "holder", needs, run: linger("holder") }]);
    await traced("holder");
    const waiter = await admin.start([{ name: "waiter", needs, run: note("waiter") }]);
    await expect.poll(async () => (await admin.detail(waiter.id)).status).toBe("Waiting");
    for (const { id } of [waiter, holder]) await cancelAndStop(admin.runtime, id);
    expect([(await waiter.done).task.status, trace()]).toEqual(["Cancelled", ["holder", "holder stopped"]]);
  });
});

describe("rewind", () => {
  test("stops the running step, then compensates latest first, and a retry goes on from there", async () => {
    const { admin, person, trace, traced, write } = await team();
    const last = { name: "last", run: `[ -e go ] && exit; ${linger("last")}`, compensate: note("undo last") };
    const { id } = await admin.start([undoable("a"), undoable("b"), prepare, undoable("c"), last]);
    await traced("last");
    const other = await person("admin");
    const { position } = other.runtime.state;
    const plan = await planRewind(other.runtime, { task: id, to: "b" });
    expect([plan.undoings.map(({ name }) => name), other.runtime.state.position]).toEqual([
      ["last", "c", "prepare", "b"],
      position,
    ]);

    await other.rewind(id, "b");
    expect(trace().slice(5)).toEqual(["last stopped", "undo last", "undo c-id", "undo b-id"]);
    const detail = await other.detail(id);
    expect(TaskDetail.is(detail)).toBe(true);
    expect(detail).toMatchObject({ status: "Submitted", step: "b", owner: null });
    expect(detail.rewinds).toMatchObject([{ to: "b", compensated: ["last", "c", "b"] }]);
    write("go", "");
    expect([(await other.retry(id)).task.status, trace().slice(9)]).toEqual(["Done", ["b", "prepare", "c"]]);
  });

  test("refuses to repeat an effect that nothing undoes, unless forced, which is recorded", async () => {
    const { admin, trace } = await team();
    const { id } = await admin.submit([{ name: "mail", run: note("mail"), kind: "side-effecting" }, undoable("a")]);
    await expect(admin.rewind(id, "mail")).rejects.toThrow(/would repeat mail: side-effecting, with no `compensate`/);
    await expect(admin.rewind(id, "post")).rejects.toThrow('The task has no step "post". It has: mail, a.');
    expect(trace()).toEqual(["mail", "a"]);
    await admin.rewind(id, "mail", true);
    await admin.retry(id);
    expect([trace().slice(2), (await admin.detail(id)).rewinds[0].forced]).toEqual([["undo a-id", "mail", "a"], true]);
  });

  test("a compensation that fails blocks the task, and stays due with those before it", async () => {
    const { admin, trace, write } = await team();
    const { id } = await admin.submit([
      undoable("a"),
      { ...undoable("b"), compensate: "test -e mended" },
      undoable("c"),
    ]);
    await admin.rewind(id, "a");
    await admin.retry(id);
    expect(await admin.detail(id)).toMatchObject({ status: "Blocked", compensationsDue: ["b", "a"] });
    write("mended", "");
    await admin.retry(id);
    expect(trace().slice(3)).toEqual(["undo c-id", "undo a-id", "a", "b", "c"]);
  });

  test("compensates each item of a fan-out that had its effect, and later runs all of them anew", async () => {
    const { admin, trace } = await team();
    const upload = {
      name: "upload",
      forEach: ["x", "y", "z"],
      parallel: 1,
      join: "best-effort",
      run: '[ $TENURE_ITEM != y ] && echo "$TENURE_ITEM-id" > "$TENURE_OUTPUT"',
      compensate: note("undo $TENURE_OUTPUT_UPLOAD of $TENURE_OUTPUT_A"),
    };
    const { id, task } = await admin.submit([undoable("a"), upload]);
    await expect(admin.rewind(task.results[1].children[0], "upload")).rejects.toThrow("Rewind its parent");
    await admin.rewind(id, "a");
    expect(trace()).toEqual(["a", "undo z-id of a-id", "undo x-id of a-id", "undo a-id"]);
    await admin.retry(id);
    expect((await admin.detail(id)).children).toHaveLength(6);
  });
});

test("a live owner is replaced only on purpose, and its work has stopped before the new owner's starts", async () => {
  const { admin, person, trace, traced, write } = await team();
  const slowToStop = `trap 'sleep 0.2; ${note("stopped")}; exit 1' TERM; ${note("first")}; sleep 600 & wait`;
  const { id, done } = await admin.start([
    { name: "train", run: `[ -e go ] && ${note("second")} && exit; ${slowToStop}` },
  ]);
  await traced("first");
  write("go", "");
  const other = await person("admin");
  await expect(other.retry(id)).rejects.toThrow("--take-over");
  expect((await other.retry(id, { takeOver: true })).task.status).toBe("Done");
  expect([(await done).end.kind, trace()]).toEqual(["superseded", ["first", "stopped", "second"]]);
});

describe("rule 10: children go with their parent", () => {
  test("deleting takes a fan-out's children and their output, and leaves their history", async () => {
    const { admin, claims, traced } = await team();
    const run = `echo printed; ${linger("item")}`;
    const { id, done } = await admin.start([{ name: "sweep", forEach: ["x", "y"], needs, run }]);
    await traced("item");
    await expect.poll(async () => (await tasks(admin.runtime)).length).toBe(3);
    const { position } = admin.runtime.state;
    const files = outputFiles(admin.runtime.home);
    await expect.poll(() => files.has(id, 1)).toBe(true);
    const { children } = await deleteTask(admin.runtime, id, files);
    await done;
    expect([children.length, await tasks(admin.runtime), await claims(), files.read(id, 1, 0, 1)]).toEqual([
      2,
      [],
      [],
      undefined,
    ]);
    const earlier = await tasks(admin.runtime, { at: { position } });
    expect([earlier.length, TaskList.is(earlier)]).toEqual([3, true]);
    const types = [];
    for await (const { type } of history(admin.runtime, children[0])) types.push(type);
    expect(types).toContain("TaskDeleted");
    await expect(admin.retry(id)).rejects.toThrow("was deleted");
  });

  test("cancelling takes an eval step's run and that run's server", async () => {
    const { admin, person, claims, trace, traced, write } = await team();
    write("suite.json", {
      evals: [{ name: "e", samples: [{ q: "1" }], prompt: "{{q}}", scorers: [{ type: "equals", value: "1" }] }],
      targets: [{ name: "ours", api: "openai", model: "m", serve: { needs, command: linger("$TENURE_OUTPUT_A") } }],
    });
    const { id } = await admin.start([undoable("a"), { name: "evaluate", eval: "suite.json" }]);
    await traced("a-id");
    await cancelAndStop((await person("admin")).runtime, id);
    expect((await tasks(admin.runtime)).map(({ kind, status }) => `${kind} ${status}`)).toEqual([
      "serve Cancelled",
      "eval Cancelled",
      "workflow Cancelled",
    ]);
    expect([await claims(), trace().at(-1)]).toEqual([[], "a-id stopped"]);
  });
});

test("only an administrator may touch another's task, and even then runs none of its commands", async () => {
  const { admin, person, trace, traced } = await team();
  const [trainer, evaluator] = [await person("trainer"), await person("evaluator")];
  const { id } = await trainer.start([undoable("a"), { name: "train", run: linger("train") }]);
  await traced("train");
  for (const act of [
    () => cancelAndStop(evaluator.runtime, id),
    () => deleteTask(evaluator.runtime, id),
    () => evaluator.rewind(id, "a"),
    () => planRewind(evaluator.runtime, { task: id, to: "a" }),
  ]) {
    await expect(act()).rejects.toThrow("Only they or an administrator");
  }
  expect((await evaluator.detail(id)).status).toBe("Running");
  await admin.rewind(id, "a");
  await expect(admin.retry(id)).rejects.toThrow("its commands would run as you");
  expect([(await admin.detail(id)).compensationsDue, trace()]).toEqual([["a"], ["a", "train", "train stopped"]]);
  trainer.retry(id);
  await traced("undo a-id");
  expect((await cancelAndStop(admin.runtime, id)).task.status).toBe("Cancelled");
});
