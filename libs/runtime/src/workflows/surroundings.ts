import { join } from "node:path";
import { redactor } from "@tenure/targets/secrets";
import type { Runtime } from "../open/index.ts";
import { type Destinations, outputFiles } from "../output/index.ts";
import type { Surroundings } from "./drive.ts";
import { newHandover } from "./handover.ts";

/** This machine's files and evals. Output is kept in the user's home folder, and also goes where `output` says. */
export function localSurroundings(runtime: Runtime, output: Omit<Destinations, "files"> = {}): Surroundings {
  const { home, env } = runtime;
  return {
    output: { ...output, files: outputFiles(home) },
    newHandover: (shared) => newHandover(join(home, "output"), shared, redactor(env).text),
    runEval: async (request) => (await import("./eval-step.ts")).runEvalStep(runtime, request),
  };
}
