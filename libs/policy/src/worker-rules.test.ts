import { announceHost, hostAggregate } from "@tenure/claims";
import { describe, expect, test } from "vitest";
import { processesToMonitor } from "./monitored-processes.ts";
import { onSilentOwner, reportOfReturn, reportOfSilence } from "./silence.ts";
import { lacksOwner } from "./unattended.ts";
import { handBackCommand, whyNotJob, whyNotServe, whyNotTask } from "./who-runs-what.ts";
import { delayBeforeTaking, inTakingOrder } from "./worker-queue.ts";

const enrolled = (name, role, byAdministrator = true, account = undefined) => [
  name,
  { enrolments: [{ position: 1, name, role, byAdministrator, account }] },
];
const keys = new Map([
  enrolled("admin", "administrator"),
  enrolled("service", "worker"),
  enrolled("peer", "worker"),
  enrolled("trainer", "user", true, "uid1000"),
  enrolled("visitor", "user"),
  enrolled("tuner", "user", true, "tuner"),
  enrolled("guest", "user", false),
]);
const [MACHINE, FLEET] = [Number.POSITIVE_INFINITY, 0].map((openUntil) => ({ openUntil, keys }));
const processOn = (host, uid = 1000, pid = 1) => ({ host, uid, pid, user: `uid${uid}` });
const ROOT = processOn("box", 0);
const worker = (given) => ({ key: "service", trust: FLEET, process: processOn("box"), host: undefined, ...given });
const admitting = (...admits) => ({ key: "service", capabilities: { admits } });
const taskOf = (key, more = {}) => ({
  submitter: { key },
  spec: {},
  term: 1,
  step: 0,
  pendingCompensations: [],
  ...more,
});
const eventsOf = (command, task) => command?.(task).right.map(({ type }) => type);

describe("who may serve a host", () => {
  test.each([
    ["a worker's key, in a fleet", {}, false, undefined],
    ["a user's key, in a fleet", { key: "trainer" }, false, "not-enrolled"],
    ["a second key for one host", { key: "peer", host: admitting() }, false, "not-enrolled"],
    ["a new user, on one machine", { key: "new", trust: MACHINE }, false, undefined],
    ["a user with --admit", { key: "trainer", trust: MACHINE }, true, "not-administrator"],
    ["an administrator with --admit", { key: "admin", trust: MACHINE }, true, undefined],
  ])("%s", (_, given, restricts, code) => expect(whyNotServe(worker(given), restricts)?.code).toBe(code));

  test("a plain user's announcement neither restricts a host nor lifts a restriction", () => {
    const announce = (host, role, admits) => {
      const [event] = announceHost({ admits })(host).right;
      const author = { key: role, role, speaksForAnyHost: true };
      return hostAggregate.evolve(host, { ...event, stream: "host-box", author }).right;
    };
    expect(announce(hostAggregate.initial, "user", ["me"]).capabilities.admits).toBeUndefined();
    const restricted = announce(hostAggregate.initial, "administrator", ["a"]);
    expect(announce(restricted, "user", undefined).capabilities.admits).toEqual(["a"]);
    expect(announce(restricted, "administrator", undefined).capabilities.admits).toBeUndefined();
  });
});

describe("whose tasks a worker takes", () => {
  test.each([
    ["an enrolled user's", {}, "trainer", /^$/],
    ["a stranger's", {}, "stranger", /not enrolled/],
    ["a user's who enrolled themselves", {}, "guest", /no administrator has enrolled/],
    ["a user's who is not admitted", { host: admitting("admin") }, "trainer", /does not admit/],
    ["another's, on one machine", { trust: MACHINE }, "trainer", /only a process of trainer/],
    ["its own, as root", { trust: MACHINE, process: ROOT }, "service", /^$/],
    ["a user's with no account, as root", { process: ROOT }, "visitor", /has no account/],
    ["a user's with no account, whose job could read its key", {}, "visitor", /has no account.* --account uid1000$/],
    ["an administrator's with no account, as root", { process: ROOT }, "admin", /has no account/],
    ["a user's with an account, as root", { process: ROOT, key: "admin" }, "tuner", /^$/],
    ["a user's with an account, as another", {}, "tuner", /not root/],
    ["a user's, with an administrator's key", { key: "admin" }, "trainer", /administrator's key/],
  ])("%s", (_, given, submitter, why) => expect(whyNotTask(worker(given), taskOf(submitter)) ?? "").toMatch(why));
});

describe("a job's order", () => {
  const given = worker({ host: admitting("tuner"), process: ROOT });
  const why = (key, lineage, order = {}, holderKey = key) =>
    whyNotJob(given, {
      job: { holderKey, order: { command: ["train"], cwd: "/work", ...order } },
      claim: { key },
      lineage,
    });
  const owned = { owner: { key: "peer" }, detached: true };
  const signed = (step, key = "tuner") => taskOf(key, { ...owned, spec: { cwd: "/work", steps: [step] } });
  const child = (kind) => taskOf("tuner", { owner: { key: "peer" }, spec: { kind, onBehalfOf: { key: "tuner" } } });
  const train = { run: ["train"] };

  test("is judged by its claim's key", () => {
    expect(why("tuner", [])).toBeUndefined();
    expect(why("tuner", [], {}, "admin")).toMatch(/another key's/);
    expect(why("peer", [taskOf("tuner")])).toMatch(/has no account/);
  });

  test.each([
    ["a step", [signed(train)]],
    ["a compensation", [signed({ compensate: ["train"] })]],
    ["an item of a fan-out", [child("workflow"), signed({ fanOut: { each: train } })]],
    ["an eval's model server", [child("serve"), child("eval"), signed({ eval: "suite.yaml" })]],
  ])("from the worker that owns a task may be for %s", (_, lineage) => expect(why("peer", lineage)).toBeUndefined());

  test.each([
    ["another command", [signed(train)], { command: ["other"] }],
    ["another folder", [signed(train)], { cwd: "/" }],
    ["a task that was never detached", [{ ...signed(train), detached: false }], {}],
    ["a child with no parent", [child("workflow")], {}],
    ["a child of someone else's task", [child("workflow"), signed(train, "trainer")], {}],
    ["a model server under no eval", [child("serve"), signed(train)], {}],
  ])("from that worker is refused for %s", (_, lineage, order) =>
    expect(why("peer", lineage, order)).toMatch(/submitter signed/),
  );
});

test.each([
  ["keeps a task that it drives", "trainer", "Running", false, true, undefined],
  ["cancels one whose key it no longer trusts", "stranger", "Running", false, true, ["TaskCancelled"]],
  ["reports one that it lost track of", "trainer", "Running", false, false, ["TaskOrphaned"]],
  ["lets a step end while it drains", "trainer", "Running", true, true, undefined],
  ["hands back a waiting task while it drains", "trainer", "Waiting", true, true, ["TaskDisowned"]],
])("a worker %s", (_, submitter, status, isDraining, isDriven, events) => {
  const task = taskOf(submitter, { status, owner: { key: "service" } });
  expect(eventsOf(handBackCommand(worker(), task, { isDraining, isDriven }), task)).toEqual(events);
});

test("a host has one worker at a time", () => {
  expect(whyNotServe(worker(), false, processOn("box", 1000, 2))?.code).toBe("has-worker");
});

describe("detached tasks", () => {
  const detached = (position, spec = {}, more = {}) =>
    taskOf("trainer", { detached: true, status: "Submitted", position, spec: { steps: [], ...spec }, ...more });

  test("are taken by priority, and then by age", () => {
    const tasks = {
      late: detached(3),
      early: detached(1),
      urgent: detached(4, { priority: 1 }),
      done: detached(0, {}, { status: "Done" }),
    };
    expect(
      inTakingOrder(Object.entries(tasks).filter(([, task]) => lacksOwner(task, () => false))).map(([id]) => id),
    ).toEqual(["urgent", "early", "late"]);
  });

  test.each([
    ["at once by a worker that can run them", true, undefined, 0],
    ["later by a worker without their units", true, { units: 1 }, 1000],
    ["last by a worker without their folder", false, undefined, 30_000],
  ])("are taken %s", (_, hasFolder, needs, delayMs) => {
    const taker = { host: "box", hasFolder, silenceLimitMs: 30_000, candidates: () => [] };
    expect(delayBeforeTaking(detached(1, { steps: [{ needs }] }), taker)).toBe(delayMs);
  });
});

describe("silence", () => {
  const served = (host) => [host, { key: host, sequence: 1, capabilities: { worker: processOn(host) } }];
  const holder = processOn("desk");
  const queued = taskOf("trainer", { owner: { key: "trainer", process: holder }, arrival: 1, placements: [] });
  const fleet = {
    hosts: new Map([served("box"), served("far")]),
    claims: [{ island: "pool", host: "box", claim: { claim: "c", state: "active", key: "trainer", holder } }],
    tasks: [["t", queued]],
  };
  const heard = (self) => processesToMonitor(fleet, self).map(({ kind, sender }) => `${kind} ${sender.process.host}`);

  test("a worker listens for all hosts, its holders and waiters; a holder for its hosts; others for nobody", () => {
    expect(heard(processOn("box"))).toEqual([
      "supervisor box",
      "worker box",
      "worker far",
      "holder desk",
      "owner desk",
    ]);
    expect(heard(holder)).toEqual(["supervisor box", "worker box"]);
    expect(heard(processOn("box", 1000, 2))).toEqual([]);
  });

  test("each silence goes on record in the stream that it concerns, and a holder's in none", () => {
    const reports = processesToMonitor(fleet, processOn("box")).map((silent) =>
      reportOfSilence(silent, { pulses: [], quietMs: 30 }, 30),
    );
    expect(reports.map((report) => report && `${report.kind} ${report.id}`)).toEqual([
      "island pool",
      "host box",
      "host far",
      undefined,
      "task t",
    ]);
  });

  test("only the process that was missed takes a stranding back", () => {
    const placed = { ...fleet.claims[0], claim: { ...fleet.claims[0].claim, stranded: { bySilence: true } } };
    const afterReturnOf = (self) =>
      eventsOf(reportOfReturn(placed, fleet.hosts.get("box"), self), { claims: [placed.claim] });
    expect(afterReturnOf(processOn("box"))).toEqual(["ClaimVouched"]);
    expect(afterReturnOf(holder)).toBeUndefined();
  });

  test("a silent waiter is reported once, and loses its task after twenty limits", () => {
    const after = (quietMs, task) => eventsOf(onSilentOwner(task, { quietMs }, 30, ""), task);
    expect(after(599, queued)).toEqual(["OwnerFellSilent"]);
    expect(after(599, { ...queued, silent: true })).toBeUndefined();
    expect(after(600, { ...queued, silent: true })).toEqual(["TaskOrphaned"]);
  });
});
