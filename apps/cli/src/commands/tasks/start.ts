import { shortId } from "@tenure/contracts";
import { loadWorkflow } from "@tenure/formats";
import type { Runtime } from "@tenure/runner";
import { type Result, retryTask, type StartOptions, submitWorkflow } from "@tenure/runner";
import { localWorkflowPorts, refuseMistyped } from "@tenure/sdk/open";
import { isFinal, type Ruling } from "@tenure/workflow";
import { EXIT } from "../../shell/exit.ts";
import type { JsonFlag } from "../../shell/flags.ts";
import type { Handler, StoreFlag } from "../../shell/handler.ts";
import { catchInterrupts } from "../../shell/interrupts.ts";
import { say } from "../../shell/output.ts";
import { withRuntime } from "../../shell/session.ts";
import { handOver } from "./detach.ts";
import { echoFor, report } from "./report.ts";

interface DriverFlags extends JsonFlag, StoreFlag {
  readonly detach?: boolean;
  readonly wait?: number;
  readonly quiet?: boolean;
}

function exitCodeOf({ task, end, isRepeat }: Result, { detach }: DriverFlags): number {
  if (isRepeat && !detach && !isFinal(task)) return EXIT.incomplete;
  if (task.status === "Blocked" || end?.kind === "no-capacity") return EXIT.incomplete;
  return detach || (task.status === "Done" && end?.kind !== "superseded") ? EXIT.ok : EXIT.failed;
}

function start(
  flags: DriverFlags,
  begin: (runtime: Runtime, options: StartOptions) => Promise<Result>,
): Promise<number> {
  const interrupts = catchInterrupts();
  const onNews = flags.quiet ? undefined : say;
  return withRuntime(flags, async (runtime) => {
    const result = await begin(runtime, {
      ...localWorkflowPorts(runtime, { echo: flags.quiet ? undefined : echoFor(flags) }),
      signal: interrupts.signal,
      waitMs: flags.wait,
      detach: flags.detach,
      onNews,
      onOwned: (id, { spec }) => onNews?.(`${spec.name} is task ${shortId(id)}`),
    });
    if (result.end?.kind === "superseded") say(`stopped: ${result.end.reason}`);
    await handOver(runtime, result.id);
    await report(runtime, result, flags);
    return interrupts.exitCode() ?? exitCodeOf(result, flags);
  });
}

interface SubmitFlags extends DriverFlags {
  readonly name?: string;
  readonly after?: string[];
  readonly priority?: number;
  readonly requestId?: string;
}

export const submit: Handler<SubmitFlags> = async ([file = ""], flags) => {
  const spec = await loadWorkflow(file);
  const overrides = {
    name: flags.name || spec.name,
    after: [...(spec.after ?? []), ...(flags.after ?? [])],
    priority: flags.priority ?? spec.priority,
  };
  return start(flags, (runtime, options) =>
    submitWorkflow(runtime, { ...spec, ...overrides }, { ...options, requestId: flags.requestId || undefined }),
  );
};

interface RetryFlags extends DriverFlags {
  readonly takeOver?: boolean;
  readonly force?: boolean;
  readonly assumeDone?: boolean;
}

function rulingOf({ force, assumeDone }: RetryFlags): Ruling | undefined {
  if (assumeDone) return "assume-done";
  return force ? "force" : undefined;
}

export const retry: Handler<RetryFlags> = ([task = ""], flags) => {
  refuseMistyped(flags);
  return start(flags, (runtime, options) =>
    retryTask(runtime, task, { ...options, takeOver: flags.takeOver, ruling: rulingOf(flags) }),
  );
};
