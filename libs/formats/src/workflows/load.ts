import { existsSync } from "node:fs";
import { dirname, parse, resolve } from "node:path";
import { actionOf, outputVariable, type Step, type TaskSpec } from "@tenure/workflow";
import { type LocatedDocument, readDocument } from "../documents/document.ts";
import { defined } from "../documents/readers.ts";
import { quote, suggestion } from "../refusals.ts";
import { WorkflowFile } from "./file.ts";

/** The whole workflow is one event, which every command reads while the task is live. */
const MAX_SPEC_BYTES = 256 * 1024;

function checkStep(document: LocatedDocument, folder: string, steps: readonly Step[], index: number): void {
  const step = steps[index] as Step;
  const earlier = steps.slice(0, index).map(({ name }) => name);
  const refusal = (key: string, message: string): Error => document.refusal(["steps", index, key], message);

  const namesake = earlier.find((name) => outputVariable(name) === outputVariable(step.name));
  if (namesake !== undefined) throw refusal("name", `An earlier step is named ${quote(namesake)}. Rename one.`);
  const items = step.fanOut?.items;
  if (items && "outputOf" in items && !earlier.includes(items.outputOf)) {
    const advice = suggestion(items.outputOf, earlier, "The earlier steps are:");
    throw refusal("forEach", `No earlier step is named ${quote(items.outputOf)}. ${advice}`);
  }
  // The suite is read only when its step starts, since earlier steps may write its datasets.
  const suite = actionOf(step).eval;
  if (suite !== undefined && !existsSync(resolve(folder, suite))) {
    const ifWritten = index > 0 ? " If an earlier step writes it, create it empty for now." : "";
    throw refusal("eval", `There is no file ${quote(suite)}. Paths are relative to the workflow.${ifWritten}`);
  }
}

/** Reads a workflow file. It rejects with a `TenureError` that names file, line and fix. */
export async function loadWorkflow(file: string): Promise<TaskSpec> {
  const document = await readDocument(file);
  if (document.has(["evals"])) throw document.refusal([], "This is a suite. Run it with `tenure eval`.");
  const { name = parse(file).name, steps, priority, after } = document.decode(WorkflowFile);
  const cwd = dirname(resolve(file));
  for (const index of steps.keys()) checkStep(document, cwd, steps, index);
  if (Buffer.byteLength(JSON.stringify(steps)) > MAX_SPEC_BYTES) {
    throw document.refusal(
      ["steps"],
      `The steps are over ${MAX_SPEC_BYTES / 1024} KiB. Move long commands to scripts.`,
    );
  }
  return defined({ kind: "workflow", name, steps, cwd, priority, after });
}
