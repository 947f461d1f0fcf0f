import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { messageOf, printable, TenureError } from "@tenure/contracts";
import { systemClock, within } from "@tenure/host";
import { KeyedMutex } from "@tenure/log";
import { wholeLog } from "@tenure/projections";
import { FoldError, type FoldState, type OwnFold, PROJECTION_NAMES } from "@tenure/queries";
import type { Calls, Reply } from "./fold-thread.ts";

/** For one page of events. */
const TIMEOUT_MS = 30_000;
const MOST_HEAP_MB = 2048;
const NAME = /^[\w][\w.-]{0,63}$/;

/** Calls a thread, one call at a time. A failure is a plain `Error`. */
class Thread {
  private readonly worker: Worker;
  private readonly mutex = new KeyedMutex();
  private death: string | undefined;
  private settle: (reply: Reply) => void = () => {};

  constructor(script: string, path: string) {
    const resourceLimits = { maxOldGenerationSizeMb: MOST_HEAP_MB };
    this.worker = new Worker(script, { workerData: pathToFileURL(path).href, resourceLimits, stdout: true })
      .on("message", (reply: Reply) => this.settle(reply))
      .on("error", (error) => this.end(messageOf(error)))
      .on("exit", (code) => this.end(`it exited with code ${code}`));
    // The server's own stdout carries only its URL.
    this.worker.stdout.on("data", (chunk) => process.stderr.write(chunk));
  }

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return this.mutex.take("", async () => {
      if (this.death !== undefined) throw new Error(this.death);
      const replied = new Promise<Reply>((settle) => (this.settle = settle));
      this.worker.postMessage([name, ...args]);
      if (!(await within(systemClock, TIMEOUT_MS, replied))) this.end(`it did not return in ${TIMEOUT_MS / 1000} s`);
      const reply = await replied;
      if ("error" in reply) throw new Error(reply.error);
      return reply.value as never;
    }) as never;
  }

  end(why: string): void {
    this.death ??= why;
    this.settle({ error: this.death });
    void this.worker.terminate();
  }
}

const sentence = (thrown: unknown): string => `${printable(messageOf(thrown)).replace(/\.$/, "")}.`;

const KINDS = wholeLog.aggregates.map(({ category }) => category);

/** A misspelt stream, or a pattern, would fold nothing and still be shown as current. */
const mayMatch = (stream: string): boolean =>
  !stream.includes("*") && KINDS.some((kind) => kind.startsWith(stream) || stream.startsWith(`${kind}-`));

async function foldIn(thread: Thread, path: string): Promise<OwnFold> {
  const code = await readFile(path);
  const { name = parse(path).name, version, stream = "" } = await thread.call("load");
  if (typeof version !== "number" && typeof version !== "string")
    throw new Error("it has no version. Add `version: 1`");
  if (typeof stream !== "string" || !mayMatch(stream)) {
    throw new Error(`its stream must be the start of a name, such as "island-". The kinds are ${KINDS.join(", ")}`);
  }
  if (typeof name !== "string" || !NAME.test(name)) {
    throw new Error("it needs a `name` of up to 64 letters, digits and ._-");
  }
  const call: Thread["call"] = (...args) =>
    thread.call(...args).catch((thrown) => {
      throw new FoldError(`The projection "${name}" has failed: ${sentence(thrown)} Mend it and restart the server.`);
    });
  let states = 0;
  async function start(saved: Uint8Array | undefined): Promise<FoldState> {
    const id = states++;
    await call("start", id, saved);
    return {
      apply: async (events) => (events.length > 0 ? call("apply", id, events) : undefined),
      save: () => call("save", id),
      answer: async () => JSON.parse(await call("answer", id)),
      discard: () => void call("discard", id).catch(() => {}),
    };
  }
  const fingerprint = JSON.stringify([version, stream, hash("sha256", code)]);
  return { name, version, stream, fingerprint, start };
}

/** Loads users' projections for as long as `use` runs. `script` is the built `fold-thread.ts`. */
export async function withOwnFolds<A>(
  paths: readonly string[],
  script: string,
  use: (folds: readonly OwnFold[]) => Promise<A>,
): Promise<A> {
  const threads: Thread[] = [];
  const folds: OwnFold[] = [];
  try {
    for (const path of paths) {
      const refuse = (why: string): never => {
        throw new TenureError("input", `Cannot serve the projection ${printable(path)}: ${why}`);
      };
      const thread = new Thread(script, resolve(path));
      threads.push(thread);
      const fold = await foldIn(thread, path).catch((thrown) =>
        refuse(thrown?.code === "ENOENT" ? "there is no such file." : sentence(thrown)),
      );
      const taken = [...PROJECTION_NAMES, ...folds.map(({ name }) => name)];
      if (taken.includes(fold.name)) refuse(`another is named "${fold.name}". Give it a \`name\` of its own.`);
      folds.push(fold);
    }
    return await use(folds);
  } finally {
    for (const thread of threads) thread.end("the server has stopped");
  }
}
