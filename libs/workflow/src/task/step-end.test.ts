import * as E from "fp-ts/lib/Either.js";
import { describe, expect, test } from "vitest";
import { joinChildren, mayStartMore } from "../fan-out.ts";
import { retry, rewind, submit, takeOver } from "./decide.ts";
import { failStep } from "./decide-step.ts";
import { failedDependantsOf, failureAfter, whyNotRetry } from "./retry.ts";
import { awaitsWorker } from "./state.ts";
import { blamingShutdown, endStep } from "./step-end.ts";
import { colleague, process, Story, submitter } from "./task.fixture.ts";

const detach = () => E.right([{ type: "TaskDetached", data: {} }]);
const running = (step = {}, more = {}) => new Story([{ name: "train", run: ["x"], ...step }], more).start();
const ended = (story, end) => story.must(endStep(story.fence, end));
const failed = { kind: "failed", reason: "exited with code 1" };
const killed = { kind: "failed", reason: "killed by SIGTERM", wasCutShort: true };
const shutdown = { kind: "shutdown", reason: "stopping" };

describe("the end of a step", () => {
  test.each([
    [{}, { kind: "done" }, "Done"],
    [{}, failed, "Failed"],
    [{ retries: 1 }, failed, "Waiting"],
    [{ retries: 1 }, { kind: "timed-out", reason: "late" }, "Waiting"],
    [{ retries: 1 }, { kind: "no-capacity", reason: "busy" }, "Failed"],
    [{ retries: 1 }, { kind: "interrupted", reason: "SIGINT" }, "Cancelled"],
    [{ retries: 1 }, { ...failed, needsPerson: true }, "Blocked"],
    [{ kind: "side-effecting" }, failed, "Failed"],
    [{ kind: "side-effecting", retries: 1 }, killed, "Blocked"],
    [{ kind: "side-effecting" }, { kind: "revoked", reason: "needed" }, "Blocked"],
    [{ kind: "side-effecting" }, shutdown, "Blocked"],
  ])("given a step with %j, when it ends as %j, then the task is %s", (step, end, status) => {
    expect(ended(running(step), end).task.status).toBe(status);
  });

  test("is not recorded by an owner that was superseded", () => {
    expect(endStep(running().fence, { kind: "superseded", reason: "cancelled" })).toBeUndefined();
  });

  test("by a shutdown sends a detached task back to the workers, uses no retry, and counts as an attempt", () => {
    const story = ended(running().must(detach), shutdown);
    expect([awaitsWorker(story.task), story.task.retriesUsed]).toEqual([true, 0]);
    expect(story.must(takeOver(process(2), 1)).start().task.attempts).toBe(2);
    expect(
      ended(story, failed)
        .must(retry(process(3), 2))
        .start().task.attempts,
    ).toBe(1);
  });

  test.each([
    [killed, 3_600_000, "shutdown"],
    [failed, 9000, "shutdown"],
    [failed, 11_000, "failed"],
    [{ ...failed, needsPerson: true }, 0, "failed"],
    [{ kind: "done" }, 0, "done"],
  ])("as %j, %d ms after its worker was told to stop, with 10 s of grace, is %s", (end, sinceMs, kind) => {
    expect(blamingShutdown(end, { host: "h", sinceMs }, 10_000).kind).toBe(kind);
  });
});

describe("a join", () => {
  const child = (item, end) => [item, ended(running({}, { item }), end).task];
  const parent = { step: 0, spec: { steps: [{}, {}] } };
  const [good, bad] = [child("a", { kind: "done", output: "1" }), child("b", failed)];

  test.each([
    ["all", { kind: "failed", reason: expect.stringContaining("1 of 2 items succeeded, and it needs 2") }, false],
    ["best-effort", { kind: "done", output: '{"a":"1"}' }, true],
    [{ atLeast: 1 }, { kind: "done", output: '{"a":"1"}' }, true],
  ])("of %j, given one success and one failure", (join, end, wasPossible) => {
    expect(joinChildren(parent, { join }, 2, [good, bad])).toEqual(end);
    expect(mayStartMore({ join, failFast: true }, 2, [bad])).toBe(wasPossible);
    expect(mayStartMore({ join }, 2, [bad])).toBe(true);
  });

  test("of outputs that are too large fails only if a later step would get them", () => {
    const large = [child("a", { kind: "done", output: "x".repeat(100_000) })];
    expect(joinChildren(parent, { join: "all" }, 1, large)).toMatchObject({ kind: "failed" });
    expect(joinChildren({ ...parent, step: 1 }, { join: "all" }, 1, large)).toEqual({ kind: "done" });
  });

  test("needs a person if a child does", () => {
    const blocked = child("c", { ...failed, needsPerson: true });
    expect(joinChildren(parent, { join: "best-effort" }, 2, [good, blocked])).toMatchObject({ needsPerson: true });
  });
});

describe("a retry", () => {
  const own = { key: submitter.key, detach: false };

  test.each([
    [{}, failed, own, undefined],
    [{}, failed, { key: colleague.key, detach: true }, undefined],
    [{}, failed, { key: colleague.key, detach: false }, "would run as you"],
    [{}, { kind: "done" }, own, "is Done"],
    [{ kind: "eval" }, failed, own, "--resume"],
    [{ parent: "gone" }, failed, own, "has left"],
  ])("given a task with %j that ended as %j, by %j", (spec, end, retrier, objection) => {
    const why = whyNotRetry("id", ended(running({}, spec), end).task, undefined, retrier);
    expect(why).toEqual(objection && expect.stringContaining(objection));
  });

  test("brings back the detached tasks that failed for want of it, and no others", () => {
    const after = (id, command = detach, reason = failureAfter(id, undefined)) =>
      new Story([{ name: "s" }], { after: [id] }).must(command).must(failStep({ term: 1, step: 0 }, reason)).task;
    const among = Object.entries({
      third: after("second"),
      second: after("first"),
      foreground: after("first", () => E.right([])),
      ownFault: after("first", detach, "exited with code 1"),
    });
    expect(failedDependantsOf("first", () => among).map(([id]) => id)).toEqual(["second", "third"]);
  });
});

describe("a request that is repeated", () => {
  test("submits nothing, and is refused with other content", () => {
    const story = running({}, { fingerprint: "same" });
    const { events, task } = story;
    const count = events.length;
    expect([story.try(submit(task.spec, process(2))), events.length]).toEqual([undefined, count]);
    expect(story.try(submit({ ...task.spec, fingerprint: "other" }))).toBe("request-reused");
  });

  test("rewinds nothing, though the task has gone on since, and is refused with other content", () => {
    const story = ended(running(), { kind: "done" }).must(rewind(0, false, undefined, "r1"));
    story.must(retry(process(2), 1)).complete();
    expect(story.must(rewind(0, false, undefined, "r1")).task.status).toBe("Done");
    expect(story.try(rewind(0, true, undefined, "r1"))).toBe("request-reused");
    expect(story.must(rewind(0, false, undefined, "r2")).task.status).toBe("Submitted");
  });
});
