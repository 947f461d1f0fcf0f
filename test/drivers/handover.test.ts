import { existsSync } from "node:fs";
import { join } from "node:path";
import { requeue } from "@tenure/claims";
import { changeIsland, changeTask } from "@tenure/commands";
import { liveClaims, waitersOf } from "@tenure/projections";
import { driveStep, runCommand } from "@tenure/runner";
import { cancel } from "@tenure/workflow";
import { expect, test } from "vitest";
import { newProcess } from "./process.fixture.ts";

const CLAIM = "ClaimReserved ClaimCommitted ClaimOccupied";

/** Queues `touch ran` behind a holder, and releases once it is prepared. Hooks run around its first claim's append. */
async function handOver({ beforeClaim = async (_holder) => {}, afterClaim = async (_holder) => {} } = {}) {
  const holder = await newProcess({ islands: { pool: 1 } });
  const { placements } = await driveStep(await holder.task(), holder.claims);
  const appends: string[] = [];
  const wrap = (store) => ({
    ...store,
    // As a server may, it reads on past the append.
    readAll: (query) => store.readAll({ ...query, atLeast: undefined }),
    append: (stream, expected, records) => async () => {
      const types = records.map(({ type }) => type).join(" ");
      const isFirstClaim = types === CLAIM && !appends.includes(CLAIM);
      appends.push(types);
      if (isFirstClaim) await holder.state.catchUp().then(() => beforeClaim(holder));
      const result = await store.append(stream, expected, records)();
      if (isFirstClaim) await holder.state.catchUp().then(() => afterClaim(holder));
      return result;
    },
  });
  const waiter = await newProcess({ folder: holder.folder, wrap });
  const problems: string[] = [];
  const request = { command: ["touch", "ran"], cwd: holder.folder, output: { onChunk() {} }, needs: {} };
  const running = runCommand(
    waiter,
    { ...request, onStart: () => appends.push("the job starts") },
    { onProblem: (message) => problems.push(message) },
  );
  await expect
    .poll(() => appends.slice(appends.indexOf("StepWaiting")), { timeout: 10_000 })
    .toEqual(["StepWaiting", "Content"]);
  appends.length = 0;
  await holder.claims.release(placements, "done")();
  const { end } = await running;
  return { end, appends, problems, hasRun: existsSync(join(holder.folder, "ran")), held: await holder.held() };
}

test("one append stands between a release and the start of the next job", async () => {
  const { appends, ...rest } = await handOver();
  expect(appends.slice(0, 3)).toEqual([CLAIM, "the job starts", "StepStarted"]);
  expect(rest).toEqual({ end: { kind: "done" }, problems: [], hasRun: true, held: [] });
});

test("a task that is cancelled while its claim is on its way never starts", async () => {
  const beforeClaim = (holder) => changeTask(holder, waitersOf(holder.state)[0].task, cancel("no need"));
  expect(await handOver({ beforeClaim })).toMatchObject({ end: { kind: "superseded" }, hasRun: false, held: [] });
});

test("a job whose claim is requeued before it starts keeps its place, and runs once", async () => {
  const afterClaim = (holder) =>
    changeIsland(holder, "pool", requeue(liveClaims(holder.state)[0].claim.claim, "make room"));
  const { appends, ...rest } = await handOver({ afterClaim });
  expect(appends.filter((each) => each === "the job starts")).toHaveLength(1);
  expect(rest).toEqual({ end: { kind: "done" }, problems: [], hasRun: true, held: [] });
});
