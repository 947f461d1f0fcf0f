import { describeNeeds, failedFilter, Measurement, sitesOf } from "@tenure/claims";
import { formatDuration, idOf, type Position, plural, type Recorded, shortId } from "@tenure/contracts";
import type { TaskEvent } from "@tenure/workflow";
import { hoursOf, iso, type Vantage } from "../answer.ts";
import type { Chronicle, Life } from "../chronicle.ts";
import { remedyFor } from "../remedy.ts";
import { durationsOf, groupBy, spansOf, troubleIn } from "../spans.ts";
import { DEFAULT_IDLE_MS, idlenessOf } from "../stranded.ts";
import { type ClaimEvent, heldUntil, type Trouble, type TroubleKind, userOf } from "../trouble.ts";
import { tellClaimEvent, tellTaskEvent } from "./events.ts";
import { describeUnitTime, inOrder, type Statement, type Story, sentence, stated, statedBy, unitsOn } from "./story.ts";

const MOST_WAITERS_NAMED = 10;

const NO_SWEEP = "which runs only with a claim there, a worker, or `tenure reap`";

/** What should have freed the units, and why it did not. */
const FAILURES: Readonly<Record<TroubleKind, (host: string) => string>> = {
  "holder-gone": (host) => `A dead holder cannot release, so that was left to the reaper on ${host}, ${NO_SWEEP}.`,
  "holder-silent": (host) => `Silence is not proof that a job has stopped, so only ${host} itself may free the units.`,
  survivors: () => "A claim ends only when all of its processes are gone, so the units were kept from others.",
  "task-ended": (host) =>
    `Its holder should have released it then. That was left to the reaper on ${host}, ${NO_SWEEP}.`,
  "never-started": () => "Its holder should have started the step or given the units back, and did neither.",
  "abandoned-reservation": () =>
    "Its holder should have committed it or given it up. Once it lapsed, others could claim.",
  "half-gang": () => "Its holder should have claimed the other islands or given this one back, and did neither.",
  revoked: (host) => `Its holder should have stopped. That was left to the reaper on ${host}, ${NO_SWEEP}.`,
  "hold-expired": (host) =>
    `A detached hold has no process to end it. That was left to the reaper on ${host}, ${NO_SWEEP}.`,
  idle: () => "Nothing ends a claim for being idle.",
};

/** Where a verdict on the claim rests: on its end, on what the asker sees, or else on the log as it stands. */
function citationOf({ claim, end }: Life, { observations, position, now }: Vantage): [Position | null, time: number] {
  if (end) return [end.position, end.recordedAt];
  return [observations.has(claim.claim) && !claim.stranded ? null : position, now];
}

function tellTrouble(life: Life, trouble: Trouble, vantage: Vantage): Statement[] {
  const { lastSign, host, claim } = life;
  const [position, time] = citationOf(life, vantage);
  const isOfHolder = trouble.kind === "holder-gone" || trouble.kind === "holder-silent";
  const stranding = `The claim was stranded for ${formatDuration(heldUntil(life, vantage.now) - trouble.since)}`;
  const start =
    trouble.since > lastSign.time ? `when it was last seen alive, at ${iso(trouble.since)}` : "its last sign of life";
  const counted = isOfHolder && !claim.stranded ? `, counted from ${start}` : "";
  return [
    stated(lastSign.position, lastSign.time, "This is the log's last sign of life from the claim."),
    stated(position, time, `${sentence(`${stranding}${counted}: ${trouble.cause}`)} ${FAILURES[trouble.kind](host)}`),
  ];
}

/** Those that were in the queue while it held units which they could have used. */
function tellWaiters(chronicle: Chronicle, life: Life, { now }: Vantage): Statement[] {
  const site = sitesOf(chronicle, now).find(({ id }) => id === life.island);
  const behind = chronicle.waits
    .filter(({ waiter }) => site && waiter.task !== life.claim.task && !failedFilter(site, waiter)?.lasting)
    .map((wait) => ({ ...wait, from: Math.max(wait.task.since, life.from) }))
    .map((wait) => ({ ...wait, ms: Math.min(wait.to ?? now, heldUntil(life, now)) - wait.from }))
    .filter(({ ms, to }) => ms > 0 || (to === undefined && !life.end))
    .sort((a, b) => b.ms - a.ms || a.waiter.arrival - b.waiter.arrival);
  const named = behind.slice(0, MOST_WAITERS_NAMED).map(({ task, waiter, from, ms }) => {
    const who = `Task ${shortId(waiter.task)} of ${task.submitter.name}, which needed ${describeNeeds(waiter.needs)},`;
    return stated(waiter.arrival, from, `${who} waited behind it for ${formatDuration(ms)}.`);
  });
  const [next, ...others] = behind.slice(MOST_WAITERS_NAMED);
  const rest = `${plural(others.length + 1, "more task")} waited behind it, for less.`;
  return next ? [...named, stated(next.waiter.arrival, next.from, rest)] : named;
}

/** Summed over its units. */
function lossOf(chronicle: Chronicle, life: Life, vantage: Vantage): { idleMs: number; strandedMs: number } {
  const period = { from: life.from, to: heldUntil(life, vantage.now) };
  const units = spansOf(chronicle, vantage, period, life.island).flatMap((island) => island.units);
  const spans = groupBy(
    units.flatMap((unit) => unit.spans),
    ({ claim = "" }) => claim,
  );
  const { idle, stranded } = durationsOf(spans.get(life.claim.claim) ?? []);
  return { idleMs: idle, strandedMs: stranded };
}

function summarise(life: Life, trouble: Trouble | undefined, now: number): string {
  const { claim, island, end, from } = life;
  const subject = `Claim ${shortId(claim.claim)} of ${userOf(life)}`;
  const held = `${unitsOn(island, claim.units)} for ${formatDuration(heldUntil(life, now) - from)}`;
  if (!trouble) return end ? `${subject} held ${held}, and has ended.` : `${subject} has held ${held}.`;
  return sentence(
    end
      ? `${subject} held ${held}, and was stranded before it ended: ${trouble.cause}`
      : `${subject} has held ${held}, and is stranded: ${trouble.cause}`,
  );
}

/** What can be said of a claim beyond its own events. */
export function judgeClaim(chronicle: Chronicle, life: Life, vantage: Vantage): Story {
  const { now } = vantage;
  const stranding = troubleIn(life, vantage);
  const trouble = stranding ?? (life.end ? undefined : idlenessOf(chronicle, life, now, DEFAULT_IDLE_MS));
  const { idleMs, strandedMs } = lossOf(chronicle, life, vantage);
  const lostHours = hoursOf(idleMs + strandedMs);
  const parts = Object.entries({ stranded: strandedMs, "held but idle": idleMs })
    .flatMap(([how, ms]) => (ms > 0 ? `${describeUnitTime(ms, life.kind)} ${how}` : []))
    .join(", and ");
  const loss = stated(...citationOf(life, vantage), `It cost ${parts}.`);
  return {
    summary: summarise(life, trouble, now),
    statements: [
      ...tellWaiters(chronicle, life, vantage),
      ...(stranding ? tellTrouble(life, stranding, vantage) : []),
      ...(lostHours > 0 ? [loss] : []),
    ],
    lostHours,
    remedies: trouble && !life.end ? [remedyFor(trouble.kind, life)] : [],
  };
}

/** Each change in the use of the claim's units, as its host measured it. */
function tellUse(events: readonly Recorded[], life: Life): Statement[] {
  const uses = new Map<string, string>();
  return events.flatMap((event) => {
    if (event.type !== "IslandMeasured" || !Measurement.is(event.data) || event.data.island !== life.island) return [];
    const changed = (event.data.units ?? []).filter(
      ({ unit, use }) => life.claim.units.includes(unit) && uses.get(unit) !== use,
    );
    for (const { unit, use } of changed) uses.set(unit, use);
    return [...groupBy(changed, ({ use }) => use)].map(([use, seen]) => {
      const units = seen.map(({ unit }) => unit);
      return statedBy(
        event,
        `${life.host} saw ${unitsOn(life.island, units)} ${use === "unknown" ? "unreadable" : use}.`,
      );
    });
  });
}

const MOST_USES_TOLD = 8;

export function tellOwnEvents(events: readonly Recorded[], life: Life): Statement[] {
  const own = events.filter(
    (event): event is ClaimEvent =>
      event.type.startsWith("Claim") && (event as ClaimEvent).data.claim === life.claim.claim,
  );
  const told = own.map((event) => statedBy(event, tellClaimEvent(event, life.island)));
  const { end } = life;
  const takeover =
    end?.type === "ClaimReserved" && `Claim ${shortId(end.data.claim)} took over the lapsed reservation.`;
  return end && takeover ? [...told, statedBy(end, takeover)] : told;
}

/** `events` are those of its island, host and task, from its reservation to its end. */
export function whyClaim(chronicle: Chronicle, life: Life, events: readonly Recorded[], vantage: Vantage): Story {
  const { task, claim } = life;
  const ofTask = events.filter(({ stream }) => stream.startsWith("task-") && idOf(stream) === claim.task);
  const judged = judgeClaim(chronicle, life, vantage);
  const facts = [
    ...tellOwnEvents(events, life),
    ...tellUse(events, life).slice(-MOST_USES_TOLD),
    ...ofTask.flatMap((event) =>
      task ? statedBy(event, tellTaskEvent(event as Recorded<TaskEvent>, claim.task ?? "", task)) : [],
    ),
  ].sort((a, b) => Number(a.position) - Number(b.position));
  return { ...judged, statements: inOrder([...facts, ...judged.statements]) };
}
