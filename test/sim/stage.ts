import { declareIsland, enrolKey, execute } from "@tenure/commands";
import { runWorker } from "@tenure/runner";
import * as E from "fp-ts/lib/Either.js";
import { Truth } from "./truth.ts";
import { Cluster, type Command, type Person } from "./world/cluster.ts";
import { Host } from "./world/host.ts";
import type { Process } from "./world/process.ts";
import type { World } from "./world/world.ts";

/** The workers are not root, so every job in a fleet runs as this account. */
const WORKER_ACCOUNT = "service";

const WORKER_RESTART_MS = 5000;

/** What a workflow needs besides processes. Outputs are not kept. */
export const WORKFLOW_PORTS = {
  output: { shared: true },
  newOutputFile: () => ({ path: "", collect: () => E.right(undefined) }),
  runEval: () => Promise.reject(new Error("Evals are simulated by themselves, not as steps.")),
};

/** A deployment and its people: either one shared machine with nothing standing, or a fleet with workers. */
export class Stage {
  readonly cluster: Cluster;
  readonly truth: Truth;
  readonly isFleet: boolean;
  readonly administrator: Person;
  readonly users: Person[];
  /** The hosts that have islands. A fleet also has a desk, which has none. */
  readonly servers: Host[];
  readonly workerKeys = new Map<Host, Person>();
  /** By key, the position after which nothing that it signs may count. */
  readonly revoked = new Map<string, number>();
  /** The commands that people have started. */
  readonly commands: Process[] = [];
  readonly workers = new Map<Host, Process>();

  constructor(readonly world: World) {
    this.cluster = new Cluster(world);
    this.truth = new Truth(world, this.cluster.store);
    this.isFleet = world.chance.happens(0.5);
    this.administrator = this.cluster.newPerson("administrator");
    this.users = ["user1", "user2"].map((name) => this.cluster.newPerson(name));
    const hostNamed = (id: string): Host => new Host(world, id, this.truth.launch);
    this.servers = (this.isFleet ? ["left", "right"] : ["box"]).map(hostNamed);
    this.cluster.hosts.push(...this.servers, ...(this.isFleet ? [hostNamed("desk")] : []));
  }

  /** Founds the store, enrols the keys, declares two islands of two units, and starts the workers. */
  async set(): Promise<void> {
    const { cluster, servers, administrator, isFleet } = this;
    await cluster.perform(servers[0], administrator, "init", async ({ log }) => {
      await log.found({ open: !isFleet });
      for (const { identity, name } of isFleet ? [administrator, ...this.users] : []) {
        await execute(enrolKey(log, identity.key, { name, account: WORKER_ACCOUNT }));
      }
    });
    for (const [index, name] of ["a", "b"].entries()) {
      const host = servers[index % servers.length];
      const supervisor = isFleet ? await this.enrolWorker(host) : administrator;
      await cluster.perform(host, supervisor, "island add", (drivers) =>
        execute(declareIsland(drivers, { name, units: 2 })),
      );
      if (isFleet) this.keepWorkerOn(host);
    }
  }

  async enrolWorker(host: Host): Promise<Person> {
    const worker = this.cluster.newPerson(WORKER_ACCOUNT);
    await this.cluster.perform(host, this.administrator, "key enrol", ({ log }) =>
      execute(enrolKey(log, worker.identity.key, { host: host.id })),
    );
    this.workerKeys.set(host, worker);
    return worker;
  }

  start(host: Host, person: Person, name: string, command: Command): Process {
    const process = this.cluster.start(host, person, name, command);
    this.commands.push(process);
    return process;
  }

  isTrusted({ identity }: Person): boolean {
    return !this.revoked.has(identity.key);
  }

  /** As systemd would. */
  private keepWorkerOn(host: Host): void {
    const never = new AbortController().signal;
    const report = (message: string): void => {
      this.world.note("worker says", () => `${host.id}: ${message}`);
      if (/a fault in Tenure/i.test(message)) this.world.fail(message);
    };
    const options = {
      portsFor: () => WORKFLOW_PORTS,
      ...this.world.network.workerPorts,
      profile: {},
      drain: never,
      halt: never,
      report,
    };
    const person = this.workerKeys.get(host);
    const worker = this.cluster.start(host, person, "worker", (drivers, process) =>
      runWorker(drivers, options, async () => ({ context: await this.cluster.open(process, host, person), options })),
    );
    this.workers.set(host, worker);
    worker.whenGone(() =>
      this.world.after(this.world.chance.between(100, WORKER_RESTART_MS), () => this.keepWorkerOn(host)),
    );
  }
}
