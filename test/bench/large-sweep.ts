import { randomUUID } from "node:crypto";
import { MAX_ITEMS } from "@tenure/workflow";
import type { openDirectWriter } from "./direct-writer.ts";

const ITEMS_PER_FAILURE = 97;
const OWNED = { term: 1, owner: { host: "login", boot: "", pidNamespace: "", uid: 1, user: "", pid: 1, started: "" } };

/** Appends a best-effort sweep that has ended, in as many steps as its items need. Gives its id. */
export async function appendSweep(
  writer: Awaited<ReturnType<typeof openDirectWriter>>,
  count: number,
): Promise<string> {
  const append = (task: string, ...events) => writer.append(writer.owner, `task-${task}`, ...events);
  const [parent, each] = [randomUUID(), { run: ["python", "train.py"] }];
  const steps = Array.from({ length: Math.ceil(count / MAX_ITEMS) }, (_, step) => {
    const items = Array.from({ length: Math.min(MAX_ITEMS, count - step * MAX_ITEMS) }, (_, n) => `seed=${n}`);
    return { name: `train-${step + 1}`, fanOut: { items, each, join: "best-effort" } };
  });
  append(parent, ["TaskSubmitted", { kind: "workflow", name: "grid", steps, cwd: "/" }], ["TaskOwned", OWNED]);
  for (const [step, { name, fanOut }] of steps.entries()) {
    const [fence, own, children] = [{ term: 1, step }, { term: 1, step: 0 }, fanOut.items.map(() => randomUUID())];
    append(parent, ["StepStarted", { ...fence, placements: [] }], ["StepSpawned", { ...fence, children }]);
    for (const [n, item] of fanOut.items.entries()) {
      const spec = { kind: "workflow", name: `${name}[${item}]`, steps: [{ name, ...each }], cwd: "/", parent, item };
      const end =
        n % ITEMS_PER_FAILURE === 1 ? ["StepFailed", { ...own, reason: "exited with code 1" }] : ["StepDone", own];
      append(
        children[n],
        ["TaskSubmitted", spec],
        ["TaskOwned", OWNED],
        ["StepStarted", { ...own, placements: [] }],
        end,
      );
    }
    append(parent, ["StepDone", fence]);
    await writer.flush();
  }
  return parent;
}
