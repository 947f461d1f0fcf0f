// `npm run bench` runs every benchmark, and `npm run bench -- NAME…` some of them.
import { availableParallelism, cpus, loadavg } from "node:os";
import { type Benchmark, describeFigure } from "./figures.ts";

const BENCHMARKS: Record<string, () => Promise<{ benchmark: Benchmark }>> = {
  "time-to-answer": async () => ({ benchmark: (await import("./saturate.ts")).timeToAnswer }),
  saturate: () => import("./saturate.ts"),
  "saturate-llama": async () => ({ benchmark: (await import("./saturate.ts")).llama }),
  throttling: () => import("./throttling.ts"),
  overload: async () => ({ benchmark: (await import("./throttling.ts")).overload }),
  evals: () => import("./evals.ts"),
  streams: () => import("./streams.ts"),
  "large-answers": async () => ({ benchmark: (await import("./evals.ts")).largeAnswers }),
  replicas: () => import("./replicas.ts"),
  parquet: () => import("./parquet.ts"),
  queue: () => import("./queue.ts"),
  fairness: () => import("./fairness.ts"),
  detached: () => import("./detached.ts"),
  claims: () => import("./claims.ts"),
  audit: () => import("./audit.ts"),
  console: () => import("./console.ts"),
  history: () => import("./history.ts"),
  tasks: () => import("./tasks.ts"),
  "tasks-busy": async () => ({ benchmark: (await import("./tasks.ts")).busy }),
  handover: () => import("./handover.ts"),
  sweep: () => import("./sweep.ts"),
  "server-calls": async () => ({ benchmark: (await import("./server.ts")).calls }),
  "server-handover": async () => ({ benchmark: (await import("./server.ts")).handover }),
  "server-evals": async () => ({ benchmark: (await import("./server.ts")).evals }),
  "server-crowded": async () => ({ benchmark: (await import("./server.ts")).crowded }),
};

// Reading these slows the start of every Node process alike, which would flatter each ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`,
);
for (const name of names) {
  const { benchmark } = await BENCHMARKS[name]();
  for await (const figure of benchmark())
    console.log(typeof figure === "string" ? `        ${figure}` : describeFigure(figure));
}
