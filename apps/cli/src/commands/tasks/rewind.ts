import { printable, shortId } from "@tenure/contracts";
import { planRewind, type RewindPlan, rewindTask } from "@tenure/runner";
import { localWorkflowPorts } from "@tenure/sdk/open";
import { EXIT } from "../../shell/exit.ts";
import type { JsonFlag } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { catchInterrupts } from "../../shell/interrupts.ts";
import { print, printJson, say } from "../../shell/output.ts";
import { withExisting } from "../../shell/session.ts";
import { handOver } from "./detach.ts";
import { echoFor, report } from "./report.ts";

interface RewindFlags extends JsonFlag {
  readonly to: string;
  readonly dryRun?: boolean;
  readonly force?: boolean;
  readonly requestId?: string;
}

const UNDOING = {
  repeat: "may simply run again",
  compensate: "its compensation runs",
  force: "its effect stays, and is repeated when it runs again",
} as const;

function showPlan({ id, task, step, undoings, claims }: RewindPlan, { json }: JsonFlag): Promise<void> {
  const to = task.spec.steps[step]?.name;
  if (json) return printJson({ task: id, to, undo: undoings.map(({ name, by }) => ({ step: name, by })), claims });
  const lines = [
    `This would take task ${shortId(id)} (${task.spec.name}) back to before step ${to}:`,
    ...claims.map((claim) => `  claim ${shortId(claim)} is released`),
    ...undoings.map(({ name, by }) => `  ${name}: ${UNDOING[by]}`),
    "Nothing was changed.",
  ];
  return print(...lines.map(printable));
}

export const rewind: Handler<RewindFlags> = ([task = ""], flags) =>
  withExisting(flags, async (runtime) => {
    const request = { task, to: flags.to, force: flags.force, requestId: flags.requestId || undefined };
    if (flags.dryRun) {
      await showPlan(await planRewind(runtime, request), flags);
      return EXIT.ok;
    }
    const interrupts = catchInterrupts();
    const options = {
      ...localWorkflowPorts(runtime, { echo: echoFor(flags) }),
      signal: interrupts.signal,
      onNews: say,
    };
    const ending = await rewindTask(runtime, request, options);
    ending.problems.forEach(say);
    await handOver(runtime, ending.id);
    await report(runtime, ending, flags);
    const isWhole = ending.isRepeat || (ending.task.status === "Submitted" && ending.problems.length === 0);
    return interrupts.exitCode() ?? (isWhole ? EXIT.ok : EXIT.incomplete);
  });
