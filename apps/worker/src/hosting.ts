import { secretValuesInOutput } from "@tenure/contracts";
import { environmentOf, outputFiles, shellAs } from "@tenure/host";
import type { RunAs, Runtime, TaskHosting, WorkflowPorts } from "@tenure/runner";
import { localWorkflowPorts } from "@tenure/sdk/open";
import { isOpen } from "@tenure/trust";
import { runEvalApart } from "./eval-process.ts";

/** What a worker and a runner both need to run detached tasks. */
export function taskHosting(runtime: Runtime): Pick<TaskHosting, "portsFor" | "keptShell"> {
  function portsFor({ shell: given, account }: RunAs): WorkflowPorts {
    const shell = account ? shellAs(account, given) : given;
    const env = shell ? environmentOf(shell) : runtime.env;
    return {
      ...localWorkflowPorts(runtime, { shared: true, secrets: secretValuesInOutput(env) }, account),
      runEval: (request) => runEvalApart(runtime, { shell, account }, request),
    };
  }
  const keptShell = isOpen(runtime.log.trust) ? outputFiles(runtime.home).shellOf : undefined;
  return { portsFor, ...(keptShell && { keptShell }) };
}
