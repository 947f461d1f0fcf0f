import { randomUUID } from "node:crypto";
import { join } from "node:path";
import * as claims from "@tenure/claims";
import { changeIsland, changeTask } from "@tenure/commands";
import { LogWriter, newSecret, orThrow, signerOf } from "@tenure/log";
import { fleetProjection } from "@tenure/projections";
import { openSnapshotCache, openSqliteStore } from "@tenure/store-sqlite";
import * as workflow from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "../support/folders.ts";

export const START = Date.parse("2026-03-02T08:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

const NO_CACHE = { load: () => undefined, save: () => false, rows: () => [], forget() {}, close() {} };
const STEP = { term: 1, step: 0 };

export const event = (type, data) => () => E.right([{ type, data }]);

/**
 * A real store on one host, whose clock and processes the test controls. A job is a task and a claim:
 * job `a` has the task `task-a` and the claim `claim-a`.
 */
export async function newWorld() {
  const folder = temporaryFolder();
  const path = join(folder, "log.db");
  const secret = newSecret();
  const pids = new Map<string, number>();
  const dead = new Set<number>();
  let now = START;

  function processOf(job: string) {
    pids.set(job, pids.get(job) ?? 100 + pids.size);
    return { host: "box", boot: "1", pidNamespace: "1", uid: 1, user: "worker", pid: pids.get(job), started: "0" };
  }
  const clock = { now: () => now, elapsed: () => now, sleep: async () => {} };
  const machine = { self: processOf("self"), presenceOf: ({ pid }) => (dead.has(pid) ? "gone" : "alive") };

  async function open(cache) {
    const real = await orThrow(openSqliteStore(path));
    const stamped = (records) => records.map((record) => ({ ...record, recordedAt: now }));
    const store = { ...real, append: (stream, expected, records) => real.append(stream, expected, stamped(records)) };
    const log = await LogWriter.open({
      store,
      cache,
      identity: signerOf(secret),
      name: "trainer",
      clock,
      newId: randomUUID,
    });
    onTestFinished(() => log.close());
    await log.found({ open: true });
    return { log, state: await log.view(fleetProjection), clock, machine, newId: randomUUID };
  }
  const reopen = () => open(openSnapshotCache(join(folder, "cache.db")));
  const context = await reopen();
  const { log, state: fleet } = context;

  const onHost = (command) => log.transact(fleet, claims.hostAggregate, "box", command);
  const onIsland = (id, command) => changeIsland(context, id, command);
  const onTask = (job, command) => changeTask(context, `task-${job}`, command);
  const placed = (job) =>
    [...fleet.live(claims.islandAggregate)].flatMap(([island, state]) => {
      const claim = claims.claimOn(state, `claim-${job}`);
      return claim ? { ...claim, island, host: "box" } : [];
    })[0];
  /** Does nothing unless the job has a claim. */
  const onClaim = async (job, commandFor) => {
    const claim = placed(job);
    return claim && onIsland(claim.island, commandFor(claim));
  };
  const fenced = (type, data) => (claim) => event(type, { claim: claim.claim, epoch: claim.epoch, ...data });

  const world = {
    folder,
    path,
    context,
    secret,
    signer: { signer: signerOf(secret), now: START },
    onIsland,
    onTask,
    processOf,
    reopen,
    /** A reader that has no snapshots, and so folds from the start. */
    openPlain: () => open(NO_CACHE),
    now: () => now,
    pass(ms: number) {
      now += ms;
    },
    kill: (job) => dead.add(processOf(job).pid),

    async island(id, count, more = {}) {
      await onHost(claims.announceHost({}));
      const units = Array.from({ length: count }, (_, index) => ({ name: String(index), uuid: `GPU-${id}-${index}` }));
      await onIsland(id, claims.announceIsland({ host: "box", kind: "gpu", tags: [], units, ...more }));
    },
    measure: (island, use, units, more = {}) =>
      onHost(event("IslandMeasured", { island, units: units.map((unit) => ({ unit: String(unit), use, ...more })) })),

    submit(job, needs, name = job) {
      const spec = { kind: "command", name, cwd: "/", steps: [{ name: "run", run: [job], needs }] };
      return onTask(job, workflow.submit(spec, processOf(job)));
    },
    async queue(job, needs) {
      await world.submit(job, needs);
      await onTask(job, workflow.waitStep(STEP, "no units"));
    },
    reserve(job, island, count, more = {}) {
      const offer = { island, count, usable: fleet.peek(claims.islandAggregate, island).inventory.units };
      const details = { claim: `claim-${job}`, task: `task-${job}`, command: [job], holder: processOf(job) };
      return onIsland(island, claims.reserve(offer, { ...details, until: now + MINUTE, ...more }, now));
    },
    commit: (job, heldUntil = undefined) =>
      onClaim(job, ({ claim }) => claims.commit(claim, processOf(job), heldUntil)),
    async start(job) {
      const { claim, island, host, units, epoch } = placed(job) ?? {};
      if (!epoch) return;
      await onTask(job, workflow.startStep(STEP, [{ claim, island, host, units, epoch }]));
      await onClaim(job, (held) => claims.occupy(held, { kind: "guard", id: job, process: processOf(job) }));
    },
    /** From submission to work, if the units are free. */
    async run(job, island, count) {
      await world.submit(job, { gpus: count });
      await world.reserve(job, island, count);
      await world.commit(job);
      await world.start(job);
    },
    endTask: (job) => onTask(job, workflow.finishStep(STEP)),
    release: (job) => onClaim(job, ({ claim }) => claims.release(claim, processOf(job), [job], "done")),
    async finish(job) {
      await world.release(job);
      await world.endTask(job);
    },
    reap: (job, more = {}) =>
      onClaim(
        job,
        fenced("ClaimReaped", { gone: [job], cause: "holder-gone", evidence: "its holder is gone", ...more }),
      ),
    strand: (job, why, survivors = []) => onClaim(job, fenced("ClaimStranded", { why, survivors })),
    revoke: (job, force = false) => onClaim(job, fenced("ClaimRevoked", { reason: "it is needed", force })),
  };
  return world;
}
