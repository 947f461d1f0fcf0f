import { randomUUID } from "node:crypto";
import { newHome } from "./command.ts";
import { openDirectWriter } from "./direct-writer.ts";

const ISLANDS = 64;
const ROUNDS = 16;
const DAY_MS = 86_400_000;
const HALVES = [
  ["0", "1", "2", "3"],
  ["4", "5", "6", "7"],
];

/** A day of 512 GPUs, on which 2,048 jobs each wait in the queue for a round and then run for one. */
export async function busyFleet() {
  const home = newHome();
  const writer = await openDirectWriter(home, Date.now() - DAY_MS);
  const append = (stream: string, ...events): void => writer.append(writer.owner, stream, ...events);

  const slots = Array.from({ length: ISLANDS }, (_, n) => HALVES.map((units) => ({ host: `host${n}`, units }))).flat();
  const processOn = (host: string) => ({
    host,
    boot: "",
    pidNamespace: "",
    uid: 1,
    user: "trainer",
    pid: 1,
    started: "",
  });
  const measured = ({ host, units }, use: string) =>
    append(`host-${host}`, ["IslandMeasured", { island: host, units: units.map((unit) => ({ unit, use })) }]);
  const step = { term: 1, step: 0 };

  function submit({ host }): string {
    const task = randomUUID();
    const spec = { kind: "command", name: "train", cwd: "/", steps: [{ name: "run", needs: { gpus: 4 } }] };
    append(`task-${task}`, ["TaskSubmitted", spec], ["TaskOwned", { term: 1, owner: processOn(host) }]);
    append(`task-${task}`, ["StepWaiting", { ...step, reason: "no units" }]);
    return task;
  }

  /** Gives how to end it. */
  function start({ host, units }, task: string, epoch: number): () => void {
    const fence = { claim: randomUUID(), epoch };
    const reservation = {
      claim: fence.claim,
      units,
      until: writer.time,
      holder: processOn(host),
      task,
      command: ["train"],
    };
    append(`island-${host}`, ["ClaimReserved", reservation], ["ClaimCommitted", fence]);
    append(`task-${task}`, ["StepStarted", { ...step, placements: [{ ...fence, island: host, host, units }] }]);
    append(`island-${host}`, [
      "ClaimOccupied",
      { ...fence, occupant: { kind: "guard", id: task, process: processOn(host) } },
    ]);
    measured({ host, units }, "busy");
    return () => {
      measured({ host, units }, "idle");
      append(`island-${host}`, ["ClaimReleased", { ...fence, gone: [task], reason: "done" }]);
      append(`task-${task}`, ["StepDone", step]);
    };
  }

  append("trust", ["StoreFounded", { name: "trainer", open: true }]);
  for (const host of new Set(slots.map((slot) => slot.host))) {
    const units = HALVES.flat().map((name) => ({ name }));
    append(`host-${host}`, [
      "HostAnnounced",
      { sequence: 1, capabilities: { state: "up", tags: [], worker: processOn(host) } },
    ]);
    append(`island-${host}`, ["IslandAnnounced", { host, kind: "gpu", tags: [], units }]);
  }
  const waiting = slots.map(submit);
  const ends: (() => void)[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, slot] of slots.entries()) {
      writer.time += Math.floor(DAY_MS / ROUNDS / slots.length);
      ends[index]?.();
      ends[index] = start(slot, waiting[index], 2 * round + (index % 2) + 1);
      waiting[index] = submit(slot);
    }
    await writer.flush();
  }
  await writer.close();
  return home;
}
