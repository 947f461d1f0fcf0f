import { liveTasks, tasksOf } from "@tenure/projections";
import { cancelAndStop, retryTask, rewindTask, submitWorkflow } from "@tenure/runner";
import { type Stage, WORKFLOW_PORTS } from "../stage.ts";
import { someInterrupt, someNeeds, someProgram } from "./jobs.ts";

function someSteps({ world: { chance } }: Stage) {
  const train = { run: someProgram(chance, "train"), needs: someNeeds(chance), retries: chance.pick([0, 1]) };
  const publish = { run: ["publish", String(chance.delay(3000)), "0"], compensate: ["unpublish", "10", "0"] };
  return [
    chance.happens(0.3)
      ? { name: "train", fanOut: { items: ["x", "y"], each: train, join: "best-effort" } }
      : { name: "train", ...train },
    { name: "publish", kind: "side-effecting", ...publish },
    { name: "notify", run: someProgram(chance, "notify") },
  ];
}

/** `tenure submit`, in the foreground or left to the workers. */
export function startWorkflow(stage: Stage): void {
  const { chance } = stage.world;
  const spec = { kind: "workflow", name: "workflow", cwd: "/work", steps: someSteps(stage) };
  const detach = stage.isFleet && chance.happens(0.5);
  const person = chance.pick(stage.users);
  for (let count = chance.between(0, 2); count > 0; count--) {
    stage.world.after(chance.between(0, 6000), () => stage.world.isStormy && meddle(stage, person));
  }
  stage.start(chance.pick(stage.cluster.hosts), person, "submit", (drivers, process) =>
    submitWorkflow(drivers, spec, { ...WORKFLOW_PORTS, detach, waitMs: 300_000, signal: someInterrupt(process) }),
  );
}

/** Someone cancels, rewinds or takes over one of their tasks, whatever it is in the middle of. */
export function meddle(stage: Stage, person = stage.world.chance.pick(stage.users)): void {
  const { chance } = stage.world;
  const deed = chance.pick(["cancel", "rewind", "retry", "retry"]);
  stage.start(chance.pick(stage.cluster.hosts), person, deed, async (drivers) => {
    const tasks =
      deed === "cancel"
        ? liveTasks(drivers.state)
        : Array.from(tasksOf(drivers.state), ({ id, task }) => [id, task] as const).filter(
            ([, { spec }]) => spec.name === "workflow",
          );
    const [task] = chance.pick(tasks.filter(([, { submitter }]) => submitter.name === person.name)) ?? [];
    if (!task) return;
    if (deed === "cancel") await cancelAndStop(drivers, task);
    if (deed === "rewind") await rewindTask(drivers, { task, to: chance.pick(["train", "publish"]) }, WORKFLOW_PORTS);
    if (deed === "retry") await retryTask(drivers, task, { ...WORKFLOW_PORTS, takeOver: true, waitMs: 300_000 });
  });
}
