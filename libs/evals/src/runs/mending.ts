import { compareText, type Refusal, refuse } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { type Matrix, type Plan, variantIn } from "../plan/index.ts";
import { answers, isFields, leavesOf, type Suite, type TargetSpec } from "../suite/index.ts";
import type { CaseRecord } from "./events.ts";
import { type Run, someCaseOf } from "./state.ts";

export type Callees = Pick<Suite, "targets" | "judges">;

/** A target or judge that is now defined otherwise than the run has it. */
export interface Change {
  readonly role: keyof Callees;
  readonly before: TargetSpec;
  readonly after: TargetSpec;
}

/** These say how a call is made or paid for, and cannot change its answer. */
const NEUTRAL_KEYS = ["price", "optional", "provider", "timeoutMs", "idleTimeoutMs", "apiKeyEnv", "headersEnv"];

export function inKeyOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inKeyOrder);
  if (!isFields(value)) return value;
  const keys = Object.keys(value).sort(compareText);
  return Object.fromEntries(keys.map((key) => [key, inKeyOrder(value[key])]));
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(inKeyOrder(a)) === JSON.stringify(inKeyOrder(b));

const partOf = (spec: TargetSpec, isNeutral: boolean): object =>
  Object.fromEntries(Object.entries(spec).filter(([key]) => NEUTRAL_KEYS.includes(key) === isNeutral));

export const changesIn = (pinned: Callees, current: Callees): Change[] =>
  (["targets", "judges"] as const).flatMap((role) =>
    pinned[role].flatMap((before) => {
      const after = current[role].find(({ name, when }) => name === before.name && isSame(when, before.when));
      return after === undefined || isSame(before, after) ? [] : [{ role, before, after }];
    }),
  );

/** The number of its servers is neutral too. */
const withReplicasOf = (spec: TargetSpec, other: TargetSpec): TargetSpec =>
  spec.kind === "api" && spec.serve && other.kind === "api"
    ? { ...spec, serve: { ...spec.serve, replicas: other.serve?.replicas } }
    : spec;

export const altersAnswers = ({ before, after }: Change): boolean =>
  !isSame(partOf(withReplicasOf(before, after), false), partOf(after, false));

/** What a target or judge that already has results can still take of a change. */
const neutralPartOf = (change: Change): Change => ({
  ...change,
  after: { ...partOf(withReplicasOf(change.before, change.after), false), ...partOf(change.after, true) } as TargetSpec,
});

/** Whether the record holds a result that the target or judge gave under its earlier settings. */
export function restsOn({ role, before }: Change, suite: Suite, matrix: Matrix, record: CaseRecord): boolean {
  const block = matrix.blockAt(record.case);
  const isScored = record.outcome === "passed" || record.outcome === "failed";
  if (role === "targets") {
    const isOwn = block.target === before.name && answers(before, variantIn(block, record.case).params);
    return isOwn && (isScored || (record.reply ?? record.turns) !== undefined);
  }
  const scorers = suite.evals.find(({ name }) => name === block.eval.name)?.scorers ?? [];
  const hasVerdict = (place: number): boolean =>
    isScored ? record.reply !== undefined : record.verdicts?.[place] !== undefined;
  return leavesOf(scorers).some(
    (each, place) => each.type === "judge" && each.judge === before.name && hasVerdict(place),
  );
}

export function withChanges(suite: Suite, changes: readonly Change[]): Suite {
  const latest = (spec: TargetSpec): TargetSpec => changes.find(({ before }) => before === spec)?.after ?? spec;
  return { ...suite, targets: suite.targets.map(latest), judges: suite.judges.map(latest) };
}

export function withCallees(plan: Plan, { targets, judges }: Callees): Plan {
  const { source } = plan;
  return source.kind === "suite"
    ? { ...plan, source: { ...source, suite: { ...source.suite, targets, judges } } }
    : plan;
}

/** Whether the last session stopped this target, or left errored cases that it may have caused. */
export function hadTrouble(run: Run, { role, before: { name } }: Change): boolean {
  if (role === "judges") return run.settled.errored > 0;
  return run.notes.has(name) || someCaseOf(run, name, (status) => status === "errored");
}

interface MendRequest {
  readonly changes: readonly Change[];
  /** Those of the changes that alter answers, where a result rests on the earlier settings. */
  readonly late: readonly Change[];
  /** The user named the mended suite, and did not only leave its file changed. */
  readonly isExplicit: boolean;
  readonly level: number;
}

interface Mended {
  readonly suite: Suite;
  readonly notices: readonly string[];
}

/** A target or judge takes new settings only while no result rests on its old ones. */
export function mend(
  suite: Suite,
  { changes, late, isExplicit, level }: MendRequest,
): E.Either<Refusal<"needs-upgrade" | "has-results">, Mended> {
  const timely = changes.filter((change) => !late.includes(change));
  if (level === 1 && timely.some(altersAnswers)) {
    const why = "an earlier release that shares this store would go on with the old settings";
    return refuse("needs-upgrade", `${why}. Run \`tenure upgrade\`, or start a new run.`);
  }
  const objections = late.map(({ before }) => `${before.name} already has results under its earlier settings`);
  if (isExplicit && late.length > 0) return refuse("has-results", `${objections[0]}. Start a new run.`);
  const names = [...new Set(timely.map(({ before }) => before.name))];
  return E.right({
    suite: withChanges(suite, [...timely, ...late.map(neutralPartOf)]),
    notices: [
      ...objections.map((why) => `${why}, so it keeps them. To use the new ones, start a new run`),
      ...(names.length > 0 ? [`using the new settings of ${names.join(", ")}`] : []),
    ],
  });
}
