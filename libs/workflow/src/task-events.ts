import {
  Amount,
  Count,
  type EventOf,
  Id,
  Needs,
  oneOf,
  Placement,
  PositiveCount,
  ProcessRef,
  Strings,
  struct,
} from "@tenure/contracts";
import * as t from "io-ts";

export const Step = struct(
  { name: t.string },
  {
    run: Strings,
    /** With these, it is a capability-bearing step: it starts only under an Active claim. */
    needs: Needs,
    timeLimitMs: Amount,
  },
);
export type Step = t.TypeOf<typeof Step>;

export const TaskSpec = struct(
  {
    /** `serve` is a model server of an eval. `claim` is a place in the queue for a hold or the SDK. */
    kind: oneOf("command", "workflow", "eval", "serve", "claim"),
    name: t.string,
    steps: t.readonlyArray(Step),
    cwd: t.string,
  },
  { priority: t.number, parent: Id },
);
export type TaskSpec = t.TypeOf<typeof TaskSpec>;

/** Each owner has a term, which rises. An event under an old term is refused, so a replaced owner must stop. */
const owned = { term: PositiveCount, step: Count };

export const taskEvents = {
  TaskSubmitted: TaskSpec,
  TaskOwned: t.type({ term: PositiveCount, owner: ProcessRef }),
  StepWaiting: t.type({ ...owned, reason: t.string }),
  StepStarted: t.type({ ...owned, placements: t.readonlyArray(Placement) }),
  StepDone: t.type(owned),
  StepFailed: t.type({ ...owned, reason: t.string }),
  TaskCancelled: t.type({ reason: t.string }),
  /** The owner of a Waiting task has stopped pulsing. The queue passes over it until it says again that it waits. */
  OwnerFellSilent: t.type({ term: PositiveCount, evidence: t.string }),
  /** Its owner was found dead. */
  TaskOrphaned: t.type({ term: PositiveCount, evidence: t.string }),
  /** Leaves a final state, to go on from the first step that is not done. */
  TaskRetried: t.type({}),
};
export type TaskEvent = EventOf<typeof taskEvents>;
