import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { signerOf } from "@tenure/log";
import { type Home, newHome } from "./command.ts";
import { openDirectWriter } from "./direct-writer.ts";

const DAY_MS = 86_400_000;
const USERS = ["vision", "speech", "agents", "safety", "search", "robots"];
const NAMES = ["pretrain", "finetune", "distil", "tokenise", "ablation", "export", "sample"];
const HALVES = [
  ["0", "1", "2", "3"],
  ["4", "5", "6", "7"],
];
const STEP = { term: 1, step: 0 };

/** Of every 500 jobs, the last 200 are the items of one sweep. */
const [CYCLE, SWEEP_ITEMS] = [500, 200];
const JOBS_PER_RUN = 100;
const JOBS_PER_FAILURE = 23;

export const SUITE = {
  evals: [
    {
      name: "sums",
      samples: Array.from({ length: 10 }, (_, n) => ({ question: `${n} + 1`, expected: String(n + 1) })),
      prompt: "{{question}}",
      scorers: [{ type: "number" }],
    },
  ],
  targets: [{ name: "earlier", recorded: { field: "expected" } }],
};

/** The events of one real run, as JSON. */
async function patternOfRun(): Promise<string> {
  const home = newHome();
  writeFileSync(join(home.folder, "suite.json"), JSON.stringify(SUITE));
  await home.tenure("eval", "suite.json");
  const lines = (await home.tenure("history", "last", "--json")).trim().split("\n");
  return JSON.stringify(lines.map((line) => JSON.parse(line)));
}

const processOn = (host: string, user: string) => ({
  host,
  boot: "",
  pidNamespace: "",
  uid: 1,
  user,
  pid: 1,
  started: "",
});

export interface Size {
  /** At least so many have ended. */
  readonly tasks: number;
  /** Each has 8 GPUs. */
  readonly hosts: number;
  readonly days: number;
  /** How many tasks wait at any time. With none, the fleet also ends idle. */
  readonly waiting: number;
}

export const LARGE: Size = { tasks: 100_000, hosts: 64, days: 90, waiting: 40 };

/**
 * Writes a team's history up to now: commands and sweeps that each wait, claim four GPUs and end, some of them badly,
 * and eval runs. The store's own key is the first of six users.
 */
export async function writeHistory(home: Home, { tasks, hosts, days, waiting }: Size): Promise<void> {
  const [pattern, began] = [await patternOfRun(), Date.now() - days * DAY_MS];
  const writer = await openDirectWriter(home, began);
  const { append, owner } = writer;
  const users = USERS.map((name, n) => ({ name, signer: n === 0 ? owner : signerOf(randomBytes(32)) }));
  const slots = Array.from({ length: hosts }, (_, n) => HALVES.map((units) => ({ host: `gpu${n + 1}`, units }))).flat();
  const epochs = new Map<string, number>();
  let [submitted, ended, sweep] = [0, 0, undefined];

  function submitTask({ name, signer }, task: string, spec): void {
    const owned = { term: 1, owner: processOn("login", name) };
    append(signer, `task-${task}`, ["TaskSubmitted", { ...spec, cwd: "/" }], ["TaskOwned", owned]);
  }

  function startSweep(user, each) {
    const [task, items] = [randomUUID(), Array.from({ length: SWEEP_ITEMS }, (_, n) => `seed=${n}`)];
    const children = items.map(() => randomUUID());
    const steps = [{ name: "train", fanOut: { items, each, join: "best-effort" } }];
    submitTask(user, task, { kind: "workflow", name: `sweep-${Math.floor(submitted / CYCLE)}`, steps });
    append(user.signer, `task-${task}`, ["StepStarted", { ...STEP, placements: [] }]);
    append(user.signer, `task-${task}`, ["StepSpawned", { ...STEP, children }]);
    return { task, user, items, children, each, left: SWEEP_ITEMS };
  }

  function nextJob() {
    const n = submitted++;
    const [index, name] = [(n % CYCLE) - (CYCLE - SWEEP_ITEMS), NAMES[n % NAMES.length]];
    const isBorrowed = n % 11 === 0 && { preemptible: true };
    const action = { run: ["python", `${name}.py`], needs: { gpus: 4 }, timeLimitMs: DAY_MS / 4, ...isBorrowed };
    if (index === 0) sweep = startSweep(users[Math.floor(n / CYCLE) % users.length], action);
    if (index < 0) {
      const spec = { kind: "command", name: `${name}-${n}`, steps: [{ name: "run", ...action }] };
      return { n, task: randomUUID(), user: users[Math.floor(Math.sqrt(n % 36))], spec };
    }
    const [item, steps] = [sweep.items[index], [{ name: "train", ...sweep.each }]];
    const spec = { kind: "workflow", name: `train[${item}]`, steps, parent: sweep.task, item };
    return { n, task: sweep.children[index], user: sweep.user, spec, sweep };
  }

  function submit() {
    const job = nextJob();
    submitTask(job.user, job.task, job.spec);
    append(job.user.signer, `task-${job.task}`, ["StepWaiting", { ...STEP, reason: "no island has 4 free GPUs" }]);
    return job;
  }

  /** Gives how to end it. */
  function start({ host, units }, { n, task, user: { name, signer }, spec, sweep }): () => void {
    epochs.set(host, (epochs.get(host) ?? 0) + 1);
    const [fence, holder] = [{ claim: randomUUID(), epoch: epochs.get(host) }, processOn(host, name)];
    const { run: command, timeLimitMs, preemptible } = spec.steps[0];
    const reserved = { claim: fence.claim, units, until: writer.time + 30_000, holder, task, command, timeLimitMs };
    append(signer, `island-${host}`, ["ClaimReserved", { ...reserved, preemptible }], ["ClaimCommitted", fence]);
    append(signer, `task-${task}`, ["StepStarted", { ...STEP, placements: [{ ...fence, island: host, host, units }] }]);
    const occupant = { kind: "guard", id: String(n), process: holder };
    append(signer, `island-${host}`, ["ClaimOccupied", { ...fence, occupant }]);
    return () => {
      const failure = n % JOBS_PER_FAILURE === 0 && ["StepFailed", { ...STEP, reason: "python exited with code 1" }];
      append(signer, `task-${task}`, failure || ["StepDone", STEP]);
      append(signer, `island-${host}`, ["ClaimReleased", { ...fence, gone: [occupant.id], reason: "done" }]);
      if (sweep && --sweep.left === 0) append(signer, `task-${sweep.task}`, ["StepDone", STEP]);
      ended++;
    };
  }

  function evaluate({ signer }): void {
    const events = JSON.parse(pattern.replaceAll(JSON.parse(pattern)[0].stream.slice(-36), randomUUID()));
    for (const { stream, type, data } of events) append(signer, stream, [type, data]);
    ended++;
  }

  append(owner, "trust", ["StoreFounded", { name: USERS[0], open: true }], ["LevelRaised", { to: 2 }]);
  for (const { name, signer } of users.slice(1)) {
    append(owner, "trust", ["KeyEnrolled", { key: signer.key, name, role: "user" }]);
  }
  append(owner, "policy-store", ["PolicySet", { set: { "fair-share": true, "max-units": 8 * hosts }, unset: [] }]);
  for (const host of new Set(slots.map((slot) => slot.host))) {
    const units = HALVES.flat().map((name) => ({ name, memoryMiB: 81_920 }));
    const capabilities = { state: "up", tags: [], worker: processOn(host, "tenure") };
    append(owner, `host-${host}`, ["HostAnnounced", { sequence: 1, capabilities }]);
    append(owner, `island-${host}`, ["IslandAnnounced", { host, kind: "gpu", tags: [], units }]);
  }

  const queue = Array.from({ length: waiting }, submit);
  const ends: (() => void)[] = [];
  for (let turn = 0; ended < tasks; turn++) {
    writer.time = began + Math.floor((days * DAY_MS * (ended + ends.length)) / (tasks + slots.length + 1));
    // The slots first fill in order. After that they turn over unevenly, so that jobs differ in length.
    const slot = turn < slots.length ? turn : randomInt(slots.length);
    ends[slot]?.();
    queue.push(submit());
    ends[slot] = start(slots[slot], queue.shift());
    if (turn % JOBS_PER_RUN === 0) evaluate(users[(turn / JOBS_PER_RUN) % users.length]);
    if (turn % CYCLE === 0) await writer.flush();
  }
  if (waiting === 0) for (const end of ends) end();
  await writer.close();
}
