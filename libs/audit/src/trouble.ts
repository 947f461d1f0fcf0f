import { type Claim, type Island, type IslandEvent, userOfClaim } from "@tenure/claims";
import { describeProcess, oneOf, type Position, type Recorded, shortId } from "@tenure/contracts";
import { isFinal, type Task } from "@tenure/workflow";
import type * as t from "io-ts";
import type { Observation } from "./answer.ts";

/** No append spans two streams, so a healthy claim and its task disagree for a moment. This is far longer. */
export const SETTLING_MS = 30_000;

export const TroubleKind = oneOf(
  "holder-gone",
  "holder-silent",
  "survivors",
  "task-ended",
  "never-started",
  "abandoned-reservation",
  "half-gang",
  "revoked",
  "hold-expired",
  "idle",
);
export type TroubleKind = t.TypeOf<typeof TroubleKind>;

export interface Trouble {
  readonly kind: TroubleKind;
  /** From when the units were held for nothing. */
  readonly since: number;
  /** A clause, such as "its task has ended". */
  readonly cause: string;
}

/** A moment at which the log shows that a claim was at work. */
export interface Sign {
  readonly time: number;
  readonly position: Position;
}

export type ClaimEvent = Recorded<Extract<IslandEvent, { type: `Claim${string}` }>>;

/** A claim, with whatever else bears on whether it is stranded. */
export interface Holding {
  readonly island: string;
  readonly host: string;
  readonly kind: "gpu" | "declared";
  readonly claim: Claim;
  readonly task: Task | undefined;
  /** How many claims of its gang are Active. */
  readonly activeInGang: number;
  readonly lastSign: Sign;
  /** What ended it. A lapsed reservation is ended by the one that takes its units. */
  readonly end?: ClaimEvent | undefined;
}

export const userOf = ({ task, claim }: Holding): string => userOfClaim(claim, task);

export function activeInGang({ gang }: Claim, islands: ReadonlyMap<string, Island>): number {
  if (!gang) return 0;
  const isActiveMember = (claim: Claim): boolean => claim.gang?.id === gang.id && claim.state === "active";
  return [...islands.values()].filter((island) => island.claims.some(isActiveMember)).length;
}

/** The log cannot say when a holder died. Everything after its last sign of life counts as lost. */
function lostHolder({ claim, end, lastSign }: Holding, observation: Observation | undefined): Trouble | undefined {
  const reaped = end?.type === "ClaimReaped" ? end.data : undefined;
  const kind = reaped?.cause ?? observation?.kind;
  if (kind !== "holder-gone" && kind !== "holder-silent") return undefined;
  const since = Math.max(lastSign.time, (reaped ?? observation)?.lastSeen ?? 0);
  const fate = kind === "holder-gone" ? "died" : "went silent";
  const who = !reaped && observation?.host ? `host, ${observation.host}` : `holder, ${describeProcess(claim.holder)}`;
  return { kind, since, cause: `its ${who}, ${fate}` };
}

function recorded({ claim: { stranded } }: Holding): Trouble | undefined {
  if (!stranded) return undefined;
  const kind = stranded.survivors.length > 0 ? "survivors" : "holder-silent";
  return { kind, since: stranded.since, cause: stranded.why };
}

/** What is wrong only if it lasts. */
function unsettled({ claim, task, activeInGang }: Holding): Trouble | undefined {
  const { revoked, heldUntil, gang } = claim;
  if (revoked) return { kind: "revoked", since: revoked.since, cause: `${revoked.by} revoked it: ${revoked.reason}` };
  if (heldUntil !== undefined) return { kind: "hold-expired", since: heldUntil, cause: "the hold's time ran out" };
  const itsTask = `its task, ${shortId(claim.task ?? "")},`;
  if (task && isFinal(task)) {
    const cause = `${itsTask} is ${task.status}${task.reason ? ` (${task.reason})` : ""}`;
    return { kind: "task-ended", since: Math.max(task.since, claim.since), cause };
  }
  if (task?.placements.some((each) => each.claim === claim.claim)) return undefined;
  if (claim.occupants.length > 0) {
    const cause = `${itsTask} has left the step that it was for`;
    return task && { kind: "task-ended", since: Math.max(task.since, claim.since), cause };
  }
  if (gang && activeInGang < gang.size) {
    return { kind: "half-gang", since: claim.since, cause: `its gang has ${activeInGang} of its ${gang.size} islands` };
  }
  if (claim.task === undefined) return undefined;
  return { kind: "never-started", since: claim.since, cause: `${itsTask} never started on it` };
}

function lapsed({ claim }: Holding, now: number): Trouble | undefined {
  if (now < claim.until) return undefined;
  return { kind: "abandoned-reservation", since: claim.since, cause: "it was reserved and never committed" };
}

/** Why a claim should have ended by `now`. Of several causes, the one nearest the root, dated by the earliest. */
export function troubleOf(holding: Holding, now: number, observation?: Observation): Trouble | undefined {
  const lasting = (trouble: Trouble | undefined): Trouble | undefined =>
    trouble && now - trouble.since >= SETTLING_MS ? trouble : undefined;
  const found = [
    recorded(holding),
    lostHolder(holding, observation),
    holding.claim.state === "reserved" ? lapsed(holding, now) : lasting(unsettled(holding)),
  ].filter((trouble) => trouble !== undefined);
  const [root] = found;
  return root && { ...root, since: Math.min(now, ...found.map(({ since }) => since)) };
}

/** When the units were next open to others. */
export function heldUntil({ claim, end }: Holding, now: number): number {
  const endedAt = end?.recordedAt ?? now;
  return claim.state === "reserved" ? Math.min(endedAt, claim.until) : endedAt;
}
