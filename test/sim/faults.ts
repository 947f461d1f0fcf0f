import { isDeepStrictEqual } from "node:util";
import { changeIsland, changeTask, execute, revokeKey } from "@tenure/commands";
import type { NewRecord } from "@tenure/contracts";
import { hashOf, seal } from "@tenure/log";
import { liveClaims, liveTasks } from "@tenure/projections";
import { runCommand } from "@tenure/runner";
import { cancel } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import type { Stage } from "./stage.ts";
import { FORBIDDEN } from "./truth.ts";
import { runOnEveryUnit, startProgram, startRemoteJob } from "./work/jobs.ts";
import type { Process } from "./world/process.ts";
import { EPOCH_START } from "./world/store.ts";

const HOUR_MS = 3_600_000;

function partition({ world, cluster }: Stage): void {
  const side = world.chance.happens(0.3) ? cluster.hosts : [world.chance.pick(cluster.hosts)];
  const lastsMs = world.chance.pick([500, 5000, 20_000]);
  world.note("partition", () => `${side.map(({ id }) => id)} for ${lastsMs} ms`);
  for (const host of side) host.isCutOff = true;
  world.after(lastsMs, () => {
    for (const host of side) host.isCutOff = false;
  });
}

function clockJump({ world, cluster }: Stage): void {
  const host = world.chance.pick(cluster.hosts);
  host.clockErrorMs += world.chance.pick([HOUR_MS, -HOUR_MS, 40_000, -40_000]);
  world.note("clock jump", () => `${host.id} is off by ${host.clockErrorMs} ms`);
}

const reboot = ({ world, cluster }: Stage): void => world.chance.pick(cluster.hosts).reboot();

function strikeProcess({ world: { chance }, cluster }: Stage): void {
  const process = chance.pick(cluster.hosts.flatMap(({ processes }) => processes.filter((each) => !each.isGone)));
  if (chance.happens(0.6)) process?.end("crash");
  else process?.pause(chance.pick([3000, 20_000]));
}

/** Acts once, as the process is about to record that it is at work on its units. */
function atTheGate({ world }: Stage, process: Process, act: () => void): void {
  const usual = process.atEffect;
  process.atEffect = (write) => {
    if (write !== "ClaimOccupied" || !world.isStormy) return;
    process.atEffect = usual;
    world.note("struck at the gate", () => process.name);
    act();
  };
}

/** A worker stops just short of the gate, and goes through it while the job's holder is giving the claim up. */
function stallAtTheGate(stage: Stage): void {
  const holder = startRemoteJob(stage);
  const isItsClaim = (claim: string): boolean => isDeepStrictEqual(stage.truth.holders.get(claim), holder.ref);
  for (const worker of stage.workers.values()) {
    atTheGate(stage, worker, () => {
      worker.pause(120_000);
      stage.cluster.store.sleepers.set(worker, isItsClaim);
    });
  }
}

/** A program's claim, which is one write from reservation to gate, never reaches the store. */
function loseTheClaim(stage: Stage): void {
  const { unheard } = stage.cluster.store;
  const process = startProgram(stage);
  atTheGate(stage, process, () => {
    unheard.add(process);
    stage.world.after(10_000, () => unheard.delete(process));
  });
}

/** A job's turn comes, and its task is cancelled while the claim is on its way to the store. */
function cancelAtTheTurn(stage: Stage): void {
  const { world, truth } = stage;
  const [host, person] = [world.chance.pick(stage.servers), world.chance.pick(stage.users)];
  const request = { command: ["train", "1000", "0"], cwd: "/work", output: "inherit", needs: { units: 2 } } as const;
  const run = (): Process => stage.start(host, person, "run", (drivers) => runCommand(drivers, request, {}));
  const cancelTaskOf = (waiter: Process): Process =>
    stage.start(host, person, "cancel", async (drivers) => {
      const [id] =
        liveTasks(drivers.state).find(([, { owner }]) => isDeepStrictEqual(owner?.process, waiter.ref)) ?? [];
      const outcome = id && (await changeTask(drivers, id, cancel("changed their mind")));
      if (outcome?.kind === "accepted" && !truth.hasClaimed(id)) truth.cancelled.add(id);
    });
  // One for each island, so that the third must wait.
  run();
  run();
  world.after(200, () => {
    const waiter = run();
    atTheGate(stage, waiter, () => {
      waiter.pause(3000);
      cancelTaskOf(waiter);
    });
  });
}

/** An administrator revokes a claim, and at once asks for units. */
function revokeSomeClaim(stage: Stage): void {
  const { chance } = stage.world;
  stage.start(chance.pick(stage.cluster.hosts), stage.administrator, "revoke", async (drivers) => {
    const { island, claim } = chance.pick(liveClaims(drivers.state)) ?? {};
    if (!claim) return;
    const data = { claim: claim.claim, epoch: claim.epoch, reason: "needed elsewhere", force: false };
    await changeIsland(drivers, island, () => E.right([{ type: "ClaimRevoked", data }]));
    await runOnEveryUnit(drivers);
  });
}

function revokeSomeKey(stage: Stage): void {
  const { chance } = stage.world;
  const { key } = chance.pick([...stage.users, ...stage.users, ...stage.workerKeys.values()]).identity;
  stage.start(chance.pick(stage.cluster.hosts), stage.administrator, "key revoke", ({ log }) =>
    execute(revokeKey(log, key, "lost")),
  );
}

/** Events that would do harm if they counted: free a claim that is in use, or run a command. */
function harmfulEvent({ world: { chance }, cluster: { store } }: Stage) {
  const commit = store.records.findLast(({ type }) => type === "ClaimCommitted");
  if (commit && chance.happens(0.6)) {
    const data = { ...JSON.parse(commit.text).data, reason: "junk", force: true };
    return { stream: commit.stream, events: [{ type: "ClaimRevoked", data }] };
  }
  const spec = { kind: "workflow", name: "junk", cwd: "/work", steps: [{ name: "junk", run: FORBIDDEN }] };
  return {
    stream: `task-${chance.uuid()}`,
    events: [
      { type: "TaskSubmitted", data: spec },
      { type: "TaskDetached", data: {} },
    ],
  };
}

/** Someone who can write to the store, and has no key that it trusts. */
function writeJunk(stage: Stage): void {
  const { world, cluster, administrator, truth } = stage;
  const { store } = cluster;
  const kind = world.chance.pick(["garbage", "replayed", "forged", "unsigned", "untrusted"]);
  const earlier = world.chance.pick(store.records);
  const { stream, events } = ["garbage", "replayed"].includes(kind)
    ? { stream: earlier.stream, events: [] }
    : harmfulEvent(stage);
  const last = store.streams.get(stream)?.at(-1);
  const tip = { revision: last?.revision ?? -1, hash: last ? hashOf(last.text) : "" };
  const stranger = cluster.newPerson("stranger").identity;
  const signedBy = (identity): NewRecord[] =>
    seal(events, {
      store: store.records[0].id,
      stream,
      tip,
      identity,
      time: EPOCH_START,
      newId: () => world.chance.uuid(),
    });

  const records = {
    garbage: () => [{ id: world.chance.uuid(), type: "Garbage", text: "{", signature: "" }],
    replayed: () => [{ ...earlier, id: world.chance.uuid() }],
    forged: () => signedBy({ key: administrator.identity.key, sign: stranger.sign }),
    unsigned: () => signedBy({ key: administrator.identity.key, sign: () => "" }),
    untrusted: () => signedBy(stranger),
  }[kind]();
  world.note("junk", () => kind);
  for (const index of records.keys()) truth.junk.add(store.records.length + 1 + index);
  store.append(stream, tip.revision, records);
}

/** Those that write nothing which a restore could take away. */
export const MACHINE_FAULTS = [partition, clockJump, reboot, strikeProcess];

/** These need an exact moment, which chance would seldom find. */
export function aimAtTheGate(stage: Stage): void {
  if (stage.isFleet) stallAtTheGate(stage);
  else loseTheClaim(stage);
}

/** Those that strike at a moment. Faults of single calls and effects are in `world/`. */
export const FAULTS = [
  partition,
  partition,
  clockJump,
  reboot,
  strikeProcess,
  strikeProcess,
  revokeSomeClaim,
  revokeSomeClaim,
  revokeSomeKey,
  cancelAtTheTurn,
  writeJunk,
];
