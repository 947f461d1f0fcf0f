import { grouped, plural, shortId } from "@tenure/contracts";
import type { Message } from "@tenure/evals/calls";
import {
  type CaseRow,
  type EarlyStop,
  formatParams,
  type Interval,
  type Result,
  type Score,
  type Summary,
  type Totals,
} from "@tenure/evals/results";
import { asText, promptText } from "@tenure/evals/suite";

export const NO_FIGURE = "–";

export { grouped };

/** Rounding never turns one failure in ten thousand into 100%, nor one pass into 0%. */
export function percent(share: number | null | undefined): string {
  if (share === null || share === undefined) return NO_FIGURE;
  const shown = share > 0 && share < 1 ? Math.min(0.999, Math.max(0.001, share)) : share;
  return `${(shown * 100).toFixed(1)}%`;
}

export const range = (interval: Interval | null): string => interval?.map(percent).join(" to ") ?? NO_FIGURE;

export const scoreText = (score: number): string => score.toFixed(3);

export const scoreRange = (interval: Interval): string => interval.map(scoreText).join(" to ");

/** `mean score 0.620 (0.551 to 0.684)`, where it says more than the pass rate. */
export const gradeOf = ({ graded, meanScore, scoreInterval }: Result): string | undefined =>
  graded && meanScore !== undefined && scoreInterval
    ? `mean score ${scoreText(meanScore)} (${scoreRange(scoreInterval)})`
    : undefined;

/** `acc 61.2%`, for each metric and for the macro average. */
export const metricsOf = ({ metrics, macroPassRate }: Result): string[] =>
  Object.entries({ ...metrics, ...(macroPassRate !== undefined && { "macro average": macroPassRate }) }).map(
    ([name, value]) => `${name} ${percent(value)}`,
  );

/** `3 cut off` and `1 refused`, where there are any. */
export const endingsOf = ({ cutOff, refused }: Pick<Totals, "cutOff" | "refused">): string[] =>
  Object.entries({ "cut off": cutOff, refused }).flatMap(([name, count]) =>
    count > 0 ? `${grouped(count)} ${name}` : [],
  );

/** `cut off` or `refused`, for a case that was. */
export const endingOf = ({ cutOff, refused }: CaseRow): string | undefined =>
  refused ? "refused" : cutOff ? "cut off" : undefined;

/** A difference of two rates, in signed percentage points. */
export const points = (share: number | null): string =>
  share === null ? NO_FIGURE : `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;

export const dollars = (usd: number): string => `$${usd > 0 && usd < 0.1 ? usd.toPrecision(2) : usd.toFixed(2)}`;

/** A target, and the axis values at which it ran. */
export function variantOf({ target, params }: Pick<Result, "target" | "params">): string {
  const values = formatParams(params);
  return values === "" ? target : `${target} (${values})`;
}

export const titleOf = ({ suite, run }: Summary): string => suite ?? `Run ${run}`;

export const withinMargin = (margin: number): string => `within ${Number((margin * 100).toPrecision(3))} points`;

export function findingsOf({ baseline, margin = 0, comparisons }: EarlyStop): string {
  const relations = {
    ...{ better: "is better than", worse: "is worse than", inconclusive: "cannot be told from" },
    equivalent: `is ${withinMargin(margin)} of`,
  };
  const findings = comparisons.map(({ target, verdict, interval, pairs }) => {
    const evidence = `${interval.map(points).join(" to ")} points, on ${plural(pairs, "sample")}`;
    return `${target} ${relations[verdict]} ${baseline} (${evidence})`;
  });
  return findings.join("; ");
}

/** `120 cases: 90 passed, 28 failed, 2 errored.` */
export function headline({ totals, erased, stoppedEarly, reusedFrom = [] }: Summary): string {
  const unusual = (["errored", "skipped", "pending"] as const).filter((name) => totals[name] > 0);
  const counts = (["passed", "failed", ...unusual] as const).map((name) => `${grouped(totals[name])} ${name}`);
  const endings = endingsOf(totals).join(", ");
  const reused = reusedFrom.map(({ run, cases }) => `${grouped(cases)} from run ${shortId(run)}`).join(", ");
  const sentences = [
    `${plural(totals.cases, "case")}: ${counts.join(", ")}.`,
    endings && `Of these, ${endings}.`,
    stoppedEarly && `Stopped early: ${findingsOf(stoppedEarly)}. Every interval allows for that.`,
    reused && `Reused: ${reused}.`,
    erased && "The text of this run was erased.",
  ];
  return sentences.filter(Boolean).join(" ");
}

export const reasonOf = ({ scorer, outcome, reason }: Score): string =>
  `${scorer} ${outcome}${reason === undefined ? "" : `: ${reason}`}`;

/** Why a case did not pass, in one phrase. */
export const causeOf = ({ error, scores }: CaseRow): string | undefined =>
  error ?? scores.find(({ outcome }) => outcome !== "passed")?.reason;

/** The start and the end of a long text, since an answer usually comes last. */
export function abridged(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(-half).replace(/^[\udc00-\udfff]/, "");
  return `${start} […${plural(text.length - start.length - end.length, "character")} left out…] ${end}`;
}

/** A message's words, and then its tool calls. */
export function messageText({ content, tool_calls }: Message & { tool_calls?: unknown }): string {
  const calls = Array.isArray(tool_calls) ? tool_calls.flatMap((call) => call?.function ?? []) : [];
  const lines = [asText(content ?? ""), ...calls.map((call) => `${call.name}(${asText(call.arguments ?? "")})`)];
  return lines.filter(Boolean).join("\n");
}

/** The texts that a case has, each under its heading and abridged to `length`. */
export function sectionsOf(row: CaseRow, length: number): (readonly [heading: string, text: string])[] {
  const sections = {
    Prompt: row.prompt && promptText(row.prompt),
    Transcript: row.transcript?.map((message) => `${message.role}: ${messageText(message)}`).join("\n\n"),
    Reasoning: row.reasoning,
    [endingOf(row) ? `Response (${endingOf(row)})` : "Response"]: row.response,
    "Tool calls": row.toolCalls?.map((call) => `${call.name}(${call.arguments})`).join("\n") || undefined,
    Expected: row.expected === undefined ? undefined : asText(row.expected),
    Scores: row.scores.map(reasonOf).join("\n") || undefined,
    Error: row.error,
    "Reused from": row.reusedFrom && `${row.reusedKey} of run ${row.reusedFrom}`,
  };
  return Object.entries(sections).flatMap(([heading, text]) =>
    typeof text === "string" ? [[heading, abridged(text, length)] as const] : [],
  );
}
