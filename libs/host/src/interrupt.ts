import { type Context, createContext, Script } from "node:vm";

let sandbox: { readonly context: Context; readonly script: Script } | undefined;

/** Runs synchronous work, such as a regular expression, or interrupts it after `ms` and gives undefined. */
export function interruptAfter<A>(ms: number, work: () => A): { readonly value: A } | undefined {
  // Only a script run by `vm` can be stopped from outside.
  sandbox ??= { context: createContext(), script: new Script("work()") };
  sandbox.context.work = work;
  try {
    return { value: sandbox.script.runInContext(sandbox.context, { timeout: ms }) };
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw thrown;
  }
}
