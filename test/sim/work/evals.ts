import { resumeRun, runSuite } from "@tenure/eval-runner";
import { suiteFrom } from "@tenure/formats";
import type { Drivers } from "@tenure/runner";
import * as E from "fp-ts/lib/Either.js";
import type { Stage } from "../stage.ts";
import type { Person } from "../world/cluster.ts";
import type { Host } from "../world/host.ts";
import type { Process } from "../world/process.ts";
import { someInterrupt } from "./jobs.ts";

const SAMPLES = 12;
const CONCURRENCY = 2;
const PROVIDER_SLOTS = 1;

/** Loaded once, since loading reads files. The models answer the even samples rightly. */
const SUITE = await suiteFrom(
  {
    evals: [
      {
        name: "echo",
        samples: Array.from({ length: SAMPLES }, (_, n) => ({ n, expected: n })),
        prompt: "{{n}}",
        scorers: [{ type: "equals" }],
      },
    ],
    targets: [
      { name: "hosted", api: "openai", model: "model", baseUrl: "http://provider.invalid" },
      {
        name: "served",
        api: "openai",
        model: "model",
        serve: { needs: { units: 1 }, command: ["serve", "90000", "1", "{{port}}"], replicas: { min: 1, max: 2 } },
      },
    ],
    concurrency: { global: CONCURRENCY },
  },
  "/work",
);

/** One eval, through all of its starts and resumes, with the provider's own bill. */
export class Eval {
  private id = "";
  private founder: Process | undefined;
  private readonly host: Host;
  private readonly person: Person;
  /** The answers that were paid for. */
  private answers = 0;
  /** Those of them that were in flight on a server when it was stopped. */
  private cutShort = 0;
  private inFlight = 0;
  private sessions = 0;
  /** The most cases that any process has reported as passed or failed. */
  private reported = 0;
  private readonly stored = new Set<string>();
  private readonly progressOf = new Map<Process, () => { passed: number; failed: number }>();

  constructor(private readonly stage: Stage) {
    const { chance } = stage.world;
    [this.host, this.person] = [chance.pick(stage.cluster.hosts), chance.pick(stage.users)];
    stage.cluster.store.watchers.add(({ stream, type, text, position }) => {
      if (stream !== `run-${this.id}` || type !== "CasesSettled" || stage.truth.junk.has(position)) return;
      for (const { key, outcome } of JSON.parse(text).data.cases) if (outcome !== "errored") this.stored.add(key);
    });
  }

  /** Starts it, or resumes it. Another process may still be running it. */
  sit(): void {
    this.stage.start(this.host, this.person, "eval", (drivers, process) =>
      this.runOn(drivers, process, someInterrupt(process)),
    );
  }

  /** Called after every step. */
  checkNothingLost(): void {
    for (const [process, progress] of this.progressOf) {
      const { passed, failed } = progress();
      this.reported = Math.max(this.reported, passed + failed);
      if (process.isGone) this.progressOf.delete(process);
    }
    if (this.reported <= this.stored.size) return;
    this.stage.world.fail(
      `Nothing lost: ${this.reported} cases were reported, and the store holds ${this.stored.size}.`,
    );
  }

  /** Resumes it with no fault left, and checks its totals and its bill. */
  async finish(): Promise<void> {
    const { stage } = this;
    if (!stage.isTrusted(this.person)) return;
    let totals: { passed: number; failed: number; outputTokens: number } | undefined;
    await stage.start(this.host, this.person, "eval", async (drivers, process) => {
      ({ totals } = await this.runOn(drivers, process));
    }).ended;
    if (totals?.passed !== SAMPLES || totals.failed !== SAMPLES || totals.outputTokens !== 2 * SAMPLES) {
      stage.world.fail(`Nothing lost: the run ended with ${JSON.stringify(totals)}.`);
    }
    const repeated = this.answers - this.cutShort - 2 * SAMPLES;
    if (repeated > 2 * CONCURRENCY * (this.sessions - 1)) {
      stage.world.fail(`Nothing lost: ${repeated} answers were paid for twice, over ${this.sessions} sessions.`);
    }
  }

  private async runOn(drivers: Drivers, process: Process, signal?: AbortSignal) {
    const evalPorts = this.stage.world.network.evalPorts(
      (port) => (call, signal) => () => this.call(process, port, call, signal),
    );
    const runtime = { ...drivers, home: "", env: {}, evalPorts };
    const options = { signal, takeOver: true, onStart: ({ progress }) => this.progressOf.set(process, progress) };
    this.sessions++;
    if (this.stage.cluster.store.streams.has(`task-${this.id}`)) return resumeRun(runtime, this.id, options);
    // A run that was cut off before anyone could see it is started afresh.
    if (this.founder?.isGone === false) return undefined;
    [this.id, this.founder] = [drivers.newId(), process];
    return runSuite(runtime, SUITE, { ...options, id: this.id });
  }

  private call(process: Process, port: number | undefined, { fields: { n } }, signal: AbortSignal) {
    const { world } = this.stage;
    const failure = (kind: string) => E.left({ kind, message: kind });
    let isServing = false;
    const answered = process.effect((answer) => {
      if (port !== undefined && !world.network.listening.has(port)) return answer(failure("infrastructure"), 1);
      if (world.isStormy && world.chance.happens(0.05)) return answer(failure("infrastructure"), 10);
      if (port === undefined && this.inFlight >= PROVIDER_SLOTS) return answer(failure("rate-limited"), 10);
      const latencyMs = world.chance.delay(1000);
      this.answers++;
      isServing = port !== undefined;
      world.after(latencyMs, () => (isServing = false));
      if (port === undefined) this.inFlight++;
      if (port === undefined) world.after(latencyMs, () => this.inFlight--);
      world.note("answer", () => `${process.name}: ${n}`);
      answer(
        E.right({
          reply: { text: n % 2 === 0 ? String(n) : "", latencyMs, usage: { inputTokens: 1, outputTokens: 1 } },
        }),
        latencyMs,
      );
    });
    signal.addEventListener("abort", () => (this.cutShort += Number(isServing)));
    return Promise.race([
      answered,
      new Promise((done) => signal.addEventListener("abort", () => done(failure("infrastructure")))),
    ]);
  }
}
