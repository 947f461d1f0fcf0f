import type { Moment } from "@tenure/contracts";
import { shortId, TenureError } from "@tenure/contracts";
import { Matrix } from "@tenure/evals/plan";
import {
  type Comparison,
  comparisonAfterStop,
  decidedBetween,
  type EarlyStop,
  type JudgedSide,
  standingOf,
} from "@tenure/evals/results";
import { compare, type SheetSide } from "@tenure/evals/scoresheet";
import type { Fields } from "@tenure/evals/suite";
import type { ReadContext } from "../context.ts";
import { rowsOf } from "./cases.ts";
import { type FoundRun, findRun } from "./find.ts";

/** `RUN` or `RUN:TARGET`, found. */
interface Choice {
  readonly run: FoundRun;
  readonly targets: readonly string[];
}

async function choose(context: ReadContext, typed: string, at: Moment | undefined): Promise<Choice> {
  // A target's name may hold colons, and an id never does.
  const [id = "", ...rest] = typed.split(":");
  const run = await findRun(context, id, at);
  const { targets } = new Matrix(run.plan.evals);
  const target = rest.join(":");
  if (rest.length === 0) return { run, targets: targets.filter((name) => !run.stream.run.notes.get(name)?.skipped) };
  if (targets.includes(target)) return { run, targets: [target] };
  throw new TenureError(
    "input",
    `Run ${shortId(run.stream.id)} has no target "${target}". It has: ${targets.join(", ")}.`,
  );
}

/** One target on each side makes one pair. Otherwise the targets of the same name do, or else a lone baseline and each. */
function pairUp(baseline: Choice, candidate: Choice): (readonly [string, string])[] {
  const isOneRun = baseline.run.stream.id === candidate.run.stream.id;
  const alike = isOneRun ? [] : baseline.targets.filter((name) => candidate.targets.includes(name));
  if (alike.length > 0) return alike.map((name) => [name, name]);
  const [only, ...others] = baseline.targets;
  const rivals = candidate.targets.filter((name) => !isOneRun || name !== only || candidate.targets.length === 1);
  if (only !== undefined && others.length === 0 && rivals.length > 0) return rivals.map((name) => [only, name]);
  const example = `${shortId(baseline.run.stream.id)}:${only ?? "TARGET"}`;
  throw new TenureError("input", `It is not clear which targets to compare. Name the baseline's, as in ${example}.`);
}

/** Two versions of a definition ask or score differently, so a difference between them says nothing of the models. */
function refuseMixedVersions(baseline: FoundRun, candidate: FoundRun): void {
  for (const { name, version } of baseline.plan.evals) {
    const other = candidate.plan.evals.find((each) => each.name === name)?.version;
    if (version === undefined || other === undefined || version === other) continue;
    const [old, current] = [baseline, candidate].map(({ stream }) => shortId(stream.id));
    throw new TenureError(
      "input",
      `Run ${old} has version ${version} of ${name}, and run ${current} has version ${other}. Run both on one version.`,
    );
  }
}

/** A baseline and a candidate. Their rows can be read any number of times. */
export type Pairing = readonly [PairedSide, PairedSide];

interface PairedSide extends SheetSide, JudgedSide {
  readonly found: FoundRun;
}

/** For `RUN:AXIS=VALUE`: that value of the axis, against each other one. The start of a long value will do. */
function valuesToCompare({ plan, stream }: FoundRun, typed: string): [Fields, Fields][] | undefined {
  const [, axis = "", wanted = ""] = /^[^:]*:([^=]*)=(.*)$/s.exec(typed) ?? [];
  const values = [...new Set(plan.evals.flatMap(({ axes }) => (Object.hasOwn(axes, axis) && axes[axis]) || []))];
  if (values.length === 0) return undefined;
  const exact = values.filter((value) => value === wanted || value === Number(wanted));
  const [baseline, ...rivals] = exact.length > 0 ? exact : values.filter((value) => String(value).startsWith(wanted));
  if (baseline === undefined || rivals.length > 0 || values.length === 1) {
    const listed = values.map((value) => JSON.stringify(value)).join(", ");
    throw new TenureError(
      "input",
      `Name one of two or more values of ${axis}. Run ${shortId(stream.id)} has: ${listed}.`,
    );
  }
  return values.filter((value) => value !== baseline).map((value) => [{ [axis]: baseline }, { [axis]: value }]);
}

/** Each of `baseline` and `candidate` is `RUN` or `RUN:TARGET`. The baseline may also be `RUN:AXIS=VALUE`. */
export async function pairRuns(
  context: ReadContext,
  baseline: string,
  candidate: string,
  at?: Moment,
): Promise<Pairing[]> {
  const after = await choose(context, candidate, at);
  const [id = ""] = baseline.split(":");
  const values = valuesToCompare(after.run, baseline);
  const before = await choose(context, values ? id : baseline, at);
  refuseMixedVersions(before.run, after.run);
  const sideOf = ({ run }: Choice, target: string, params?: Fields): PairedSide => ({
    found: run,
    sheet: run.stream.results.tally.sheet,
    ...{ run: run.stream.id, target, ...(params && { params }) },
    rows: { [Symbol.asyncIterator]: () => rowsOf(context, run)[Symbol.asyncIterator]() },
  });
  const targets = values ? after.targets.map((name) => [name, name] as const) : pairUp(before, after);
  return targets.flatMap(([old, current]) =>
    (values ?? [[]]).map(([from, to]): Pairing => [sideOf(before, old, from), sideOf(after, current, to)]),
  );
}

const stopOf = ({ found }: PairedSide): EarlyStop | undefined => found.stream.run.session?.ended?.stoppedEarly;

export function comparePair(pairing: Pairing, mostFlips?: number): Comparison {
  const [baseline, candidate] = pairing;
  const counted = compare(pairing, mostFlips);
  const before = standingOf(counted.baseline, { stoppedEarly: stopOf(baseline) });
  const after = standingOf(counted.candidate, { stoppedEarly: stopOf(candidate) });
  const comparison = {
    ...counted,
    baseline: before,
    candidate: after,
    candidateCasesLeft: after.errored + after.pending,
  };
  const stop = stopOf(baseline) ?? stopOf(candidate);
  if (!stop) return comparison;
  const decided = baseline.run === candidate.run ? decidedBetween(stop, baseline.target, candidate.target) : undefined;
  return comparisonAfterStop(comparison, decided, stop.margin);
}

/** A comparison for each of `pairRuns`. */
export async function compareRuns(
  context: ReadContext,
  baseline: string,
  candidate: string,
  at?: Moment,
): Promise<Comparison[]> {
  return (await pairRuns(context, baseline, candidate, at)).map((pairing) => comparePair(pairing));
}
