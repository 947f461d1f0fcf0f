// A short history that uses every event type once or more. `write-sample.ts` signs it into a store.
import type { DomainEvent } from "@tenure/contracts";

export type Signer = "administrator" | "worker" | "user";
export type Append = readonly [by: Signer, stream: string, ...events: DomainEvent[]];

const START = Date.UTC(2026, 11, 1);
const event = (type: string, data: object = {}): DomainEvent => ({ type, data });
const processOf = (user: string, host: string, pid: number) => ({
  host,
  boot: "boot",
  pidNamespace: "1",
  uid: 1000,
  user,
  pid,
  started: "1",
});
const [WORKER, CALLER] = [processOf("worker", "node1", 100), processOf("user", "desk", 200)];
const GUARD = { kind: "guard", id: "guard-1", process: processOf("worker", "node1", 101), group: 101, stamped: true };

const reserved = (claim: string, units: string[], details = {}): DomainEvent =>
  event("ClaimReserved", { claim, units, until: START + 300_000, holder: CALLER, ...details });
const placed = (claim: string, epoch: number) => [{ claim, island: "node1-h100", host: "node1", units: ["0"], epoch }];
const at = (term: number, step: number, details = {}) => ({ term, step, ...details });
const owned = (term: number): DomainEvent => event("TaskOwned", { term, owner: CALLER });

function setUp(keys: Record<Signer | "former", string>): Append[] {
  const units = [0, 1].map((n) => ({
    name: `${n}`,
    memoryMiB: 81_559,
    uuid: `GPU-${n}`,
    device: `${n}`,
    linkGroup: 0,
  }));
  const capabilities = { state: "up", tags: ["nvme"], region: "lab", address: "192.0.2.1", worker: WORKER };
  return [
    ["administrator", "trust", event("StoreFounded", { name: "administrator", open: true })],
    ["user", "trust", event("KeyEnrolled", { key: keys.user, name: "user", role: "user" })],
    ["administrator", "trust", event("LevelRaised", { to: 2 })],
    [
      "administrator",
      "trust",
      event("EnrolmentClosed"),
      event("KeyEnrolled", { key: keys.worker, name: "worker", role: "worker", host: "node1" }),
    ],
    [
      "administrator",
      "trust",
      event("KeyEnrolled", { key: keys.former, name: "former", role: "user" }),
      event("KeyRevoked", { key: keys.former, reason: "lost" }),
    ],
    [
      "administrator",
      "policy-store",
      event("PolicySet", { set: { keep: 3_000_000_000_000 }, unset: [], user: "user" }),
    ],
    ["worker", "host-node1", event("HostAnnounced", { sequence: 1, capabilities })],
    [
      "worker",
      "island-node1-h100",
      event("IslandAnnounced", {
        host: "node1",
        kind: "gpu",
        model: "NVIDIA H100 80GB HBM3",
        tags: ["gpu:h100"],
        units,
      }),
    ],
    [
      "worker",
      "host-node1",
      event("IslandMeasured", {
        island: "node1-h100",
        load: 0,
        latencyMs: 20,
        resident: ["model"],
        units: [{ unit: "0", use: "idle" }],
      }),
    ],
    [
      "worker",
      "island-spare",
      event("IslandAnnounced", { host: "node1", kind: "declared", tags: [], units: [{ name: "0" }] }),
    ],
    [
      "administrator",
      "island-spare",
      event("IslandDrained", { reason: "new fans" }),
      event("IslandResumed"),
      event("IslandRemoved"),
    ],
    ["worker", "pulse-node1-100", event("Pulsed", { process: WORKER, claims: [], patienceMs: 30_000 })],
    ["user", "host-node1", event("HostFellSilent", { sequence: 1, evidence: "no pulse for 30s" })],
    ["worker", "host-node1", event("HostAnnounced", { sequence: 2, capabilities })],
  ];
}

function workflow(workerKey: string): Append[] {
  const [task, island, fence] = ["task-workflow", "island-node1-h100", { claim: "train", epoch: 1 }];
  const steps = [
    { name: "train", run: ["train"], needs: { gpus: 1, tags: ["gpu:h100"] }, retries: 1, timeLimitMs: 3_600_000 },
    { name: "publish", run: ["publish"], kind: "side-effecting", compensate: ["unpublish"] },
    { name: "notify", fanOut: { items: ["one"], each: { run: ["notify"] }, join: "all" } },
  ];
  return [
    [
      "user",
      task,
      event("TaskSubmitted", { kind: "workflow", name: "finetune", cwd: "/work", steps, priority: 1 }),
      event("TaskDetached"),
      owned(1),
    ],
    [
      "user",
      task,
      event("StepPostponed", at(1, 0, { reason: "another task is not done" })),
      event("StepWaiting", at(1, 0, { reason: "needs 1 GPU" })),
    ],
    ["worker", task, event("OwnerFellSilent", { term: 1, evidence: "no pulse for 30s" })],
    ["user", task, event("StepRetrying", at(1, 0, { reason: "exited with code 1" }))],
    [
      "user",
      island,
      reserved("lapsed", ["0"]),
      event("ClaimAbandoned", { claim: "lapsed", reason: "its time ran out" }),
    ],
    [
      "user",
      island,
      reserved("train", ["0"], { task: "workflow", step: "train", command: ["train"] }),
      event("ClaimCommitted", fence),
    ],
    [
      "user",
      task,
      event("StepStarted", at(1, 0, { placements: placed("train", 1) })),
      event("StepRequeued", at(1, 0, { reason: "it was pre-empted" })),
      event("StepStarted", at(1, 0, { placements: placed("train", 1) })),
    ],
    [
      "user",
      "job-train",
      event("JobOrdered", {
        members: placed("train", 1),
        rank: 0,
        workerKey,
        command: ["train"],
        cwd: "/work",
        facts: {},
      }),
    ],
    ["worker", "job-train", event("JobTaken", { worker: WORKER })],
    ["worker", island, event("ClaimOccupied", { ...fence, occupant: GUARD })],
    ["worker", "output-workflow", event("OutputWritten", { term: 1, text: "loss 0.1 \u0000 \u001b[1m ✓ 😀\n" })],
    ["user", island, event("ClaimStranded", { ...fence, why: "node1 is silent", survivors: [], bySilence: true })],
    ["worker", island, event("ClaimVouched", { ...fence, evidence: "in touch again" })],
    [
      "user",
      "job-train",
      event("JobSignalled", { signal: "SIGUSR1" }),
      event("JobStopAsked", { reason: "its holder stopped it" }),
    ],
    ["worker", island, event("ClaimVacated", { ...fence, gone: ["guard-1"] })],
    ["worker", "job-train", event("JobEnded", { end: { kind: "exited", code: 0 } })],
    ["user", island, event("ClaimReleased", { ...fence, gone: [], reason: "done" })],
    [
      "user",
      task,
      event("StepDone", at(1, 0, { output: "checkpoint" })),
      event("StepStarted", at(1, 1, { placements: [] })),
      event("StepDone", at(1, 1)),
    ],
    [
      "user",
      task,
      event("StepStarted", at(1, 2, { placements: [] })),
      event("StepSpawned", at(1, 2, { children: [] })),
    ],
    ["user", task, event("TaskRewound", { step: 1, forced: false }), event("OwnerStopped", { term: 1 }), owned(2)],
    [
      "user",
      task,
      event("StepCompensated", at(2, 1)),
      event("TaskDisowned", at(2, 1)),
      owned(3),
      event("StepStarted", at(3, 1, { placements: [] })),
    ],
    [
      "user",
      task,
      event("StepBlocked", at(3, 1, { reason: "its result is unknown", inDoubt: true })),
      event("TaskRetried", { ruling: "assume-done" }),
    ],
    ["user", task, owned(4), event("StepFailed", at(4, 2, { reason: "exited with code 1" }))],
  ];
}

function leftovers(): Append[] {
  const [island, fence] = ["island-node1-h100", { claim: "dead", epoch: 2 }];
  const command = event("TaskSubmitted", {
    kind: "command",
    name: "job",
    cwd: "/work",
    steps: [{ name: "run", run: ["job"], needs: {} }],
  });
  return [
    ["user", "task-orphan", command, owned(1)],
    [
      "user",
      island,
      reserved("dead", ["0"], { task: "orphan", gang: { id: "gang", rank: 0, size: 1 } }),
      event("ClaimCommitted", fence),
    ],
    ["user", "task-orphan", event("TaskUpdated", { step: 0, priority: 1, timeLimitMs: 7_200_000 })],
    ["user", island, event("ClaimTimeLimitChanged", { ...fence, timeLimitMs: 7_200_000 })],
    ["worker", island, event("ClaimFoundIdle", { ...fence, warning: "its GPUs have been idle for 15m" })],
    ["administrator", island, event("ClaimRevoked", { ...fence, reason: "needed elsewhere", force: false })],
    [
      "worker",
      island,
      event("ClaimReaped", { ...fence, gone: [], cause: "revoked", evidence: "it was revoked", lastSeen: START }),
    ],
    ["worker", "task-orphan", event("TaskOrphaned", { term: 1, evidence: "its owner is gone" })],
    ["user", "task-deleted", command, event("TaskCancelled", { reason: "not wanted" }), event("TaskDeleted")],
    [
      "user",
      island,
      reserved("hold", ["1"]),
      event("ClaimCommitted", { claim: "hold", epoch: 3, heldUntil: START + 7_200_000 }),
    ],
  ];
}

function run(plan: object): Append[] {
  const answered = (n: number, text: string) => ({
    case: n,
    key: `sums/${n + 1}@hosted`,
    sample: `${n + 1}`,
    attempts: 1,
    prompt: [{ role: "user", content: `1 + ${n}` }],
    expected: `${n + 1}`,
    reply: { text, latencyMs: 100, usage: { inputTokens: 3, outputTokens: 7 }, costUsd: 0.25 },
  });
  const cases = (type: string, ...records: object[]): DomainEvent =>
    event(type, { term: 1, spentUsd: 0.5, dearestCallUsd: 0.25, cases: records });
  const inParts = JSON.stringify(cases("CasesSettled", { ...answered(1, "3"), outcome: "failed" }));
  const refusal = {
    term: 1,
    key: "sums/1@hosted",
    provider: "example",
    attempt: 1,
    kind: "rate-limited",
    message: "HTTP 429",
  };
  return [
    ["user", "run-eval", event("RunPlanned", plan)],
    [
      "user",
      "task-eval",
      event("TaskSubmitted", { kind: "eval", name: "maths", cwd: "/work", steps: [{ name: "eval" }] }),
      owned(1),
      event("StepStarted", at(1, 0, { placements: [] })),
    ],
    ["user", "run-eval", event("RunStarted", { term: 1, pacing: { concurrency: { global: 2 } }, maxCostUsd: 5 })],
    [
      "user",
      "run-eval",
      event("AttemptFailed", refusal),
      event("LimitChanged", { term: 1, provider: "example", limit: 1, perSecond: 2.5 }),
      event("ReplicaChanged", {
        ...{ term: 1, target: "hosted", replica: 1, task: "server", state: "released", preemptible: true, cases: 1 },
        ...{ claim: "served", host: "node1", island: "node1-h100", units: ["0"] },
      }),
    ],
    [
      "user",
      "run-eval",
      cases("ResponsesRecorded", answered(0, "1")),
      cases("CasesSettled", { ...answered(0, "1"), outcome: "passed" }),
    ],
    ...[inParts.slice(0, 99), inParts.slice(99)].map(
      (text, index): Append => ["user", "run-eval", event("PartWritten", { index, count: 2, text })],
    ),
    [
      "user",
      "run-eval",
      event("TargetStopped", { term: 1, target: "keyless", skipped: true, reason: "KEY is not set" }),
      event("RunEnded", { term: 1 }),
    ],
    ["user", "task-eval", event("StepDone", at(1, 0))],
  ];
}

function recovery(): Append[] {
  const epochFloor = START;
  const inventory = { host: "node1", kind: "declared", tags: [], units: [{ name: "0" }] };
  return [
    ["administrator", "island-spare", event("IslandReset", { epochFloor, inventory })],
    ["administrator", "trust", event("StoreRecovered", { epochFloor, holes: [], reason: "a disk failed" })],
    ["administrator", "island-spare", event("IslandSuspended")],
    ["worker", "island-spare", event("IslandRecovered", { epochFloor })],
  ];
}

export const SUITE = {
  name: "maths",
  evals: [
    {
      name: "sums",
      samples: [0, 1].map((n) => ({ n, expected: `${n + 1}` })),
      prompt: "1 + {{n}}",
      scorers: [{ type: "number" }],
    },
  ],
  targets: [
    { name: "hosted", api: "openai", model: "model", baseUrl: "https://api.example.com/v1", provider: "example" },
    { name: "keyless", api: "anthropic", model: "model", apiKeyEnv: "KEY" },
  ],
};

/** Each append with its time, a second after the one before. */
export const story = (keys: Record<Signer | "former", string>, plan: object): [time: number, append: Append][] =>
  [...setUp(keys), ...workflow(keys.worker), ...run(plan), ...leftovers(), ...recovery()].map((append, index) => [
    START + 1000 * index,
    append,
  ]);
