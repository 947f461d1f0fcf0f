import { tmpdir } from "node:os";
import { join } from "node:path";
import { maskValues, secretValuesInOutput } from "@tenure/contracts";
import { type Account, outputFiles } from "@tenure/host";
import { knownSecrets } from "@tenure/queries";
import type { Runtime, WorkflowPorts } from "@tenure/runner";
import { type Destinations, newOutputFile } from "@tenure/runner";

/** This machine's files and evals. Output is kept in the user's home folder, and also goes where `output` says. */
export function localWorkflowPorts(
  runtime: Runtime,
  output: Omit<Destinations, "files"> = {},
  account?: Account,
): WorkflowPorts {
  const { home } = runtime;
  // A weak password, such as "postgres", is also an ordinary word, and no reason to fail a step.
  const hideSecrets = (text: string): string =>
    maskValues(
      text,
      knownSecrets(runtime).filter(({ length }) => length >= 12),
    );
  return {
    output: { secrets: secretValuesInOutput(runtime.env), ...output, files: outputFiles(home) },
    newOutputFile: (shared) =>
      newOutputFile(join(home, "output"), shared ?? (account && tmpdir()), hideSecrets, account?.uid),
    runEval: async (request) => (await import("@tenure/eval-runner")).runEvalStep(runtime, request),
  };
}
