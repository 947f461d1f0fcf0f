import { plural } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { currentStep, type Task } from "./task.ts";
import { type FanOut, type Join, MAX_ITEMS, type TaskSpec } from "./task-spec.ts";

export const DEFAULT_PARALLEL = 16;

/** One variable of an environment may hold 128 KiB. */
const MAX_JOINED_BYTES = 96 * 1024;

/** The list as given, or the distinct lines of an earlier step's output. */
export function itemsOf({ spec, results }: Task, { items }: FanOut): E.Either<string, readonly string[]> {
  if (!("outputOf" in items)) return E.right(items);
  const output = results[spec.steps.findIndex(({ name }) => name === items.outputOf)]?.output;
  if (output === undefined) return E.left(`step ${items.outputOf} wrote no list to $TENURE_OUTPUT`);
  const lines = [...new Set(output.split("\n").flatMap((line) => line.trim() || []))];
  return lines.length > MAX_ITEMS
    ? E.left(`step ${items.outputOf} listed ${plural(lines.length, "item")}, and the limit is ${MAX_ITEMS}`)
    : E.right(lines);
}

export function childSpecOf(parent: string, task: Task, { each }: FanOut, item: string): TaskSpec {
  const { cwd, priority } = task.spec;
  const name = currentStep(task)?.name ?? "";
  return { kind: "workflow", name: `${name}[${item}]`, steps: [{ ...each, name }], cwd, priority, parent, item };
}

export function successesNeeded(join: Join, items: number): number {
  if (join === "all") return items;
  return join === "best-effort" ? 0 : join.atLeast;
}

/** What later steps get from a fan-out: a JSON object, from each item that succeeded to its output. */
export function joinedOutput(children: readonly Task[]): E.Either<string, string> {
  const done = children.filter(({ status }) => status === "Done");
  const text = JSON.stringify(
    Object.fromEntries(done.map(({ spec, results }) => [spec.item, results[0]?.output ?? ""])),
  );
  return new TextEncoder().encode(text).length > MAX_JOINED_BYTES
    ? E.left(
        `the items' outputs are over ${MAX_JOINED_BYTES / 1024} KiB together. Keep data in files, and output paths`,
      )
    : E.right(text);
}
