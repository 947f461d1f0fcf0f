import { formatDuration, plural, printable, shortId } from "@tenure/contracts";
import type { CaseRow, Score, Summary } from "@tenure/evals/results";
import {
  abridged,
  dollars,
  endingOf,
  grouped,
  messageText,
  scoreText,
  sectionsOf,
  variantOf,
} from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import { Fragment, type ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { Answer, Badge, Drawer, Empty, Erased, Verbatim } from "../parts/parts.tsx";
import { showCases } from "./links.ts";
import { OUTCOMES, TONES } from "./progress.tsx";

export type Case = Answers["/api/runs/{id}/cases"]["cases"][number];

const MOST_CHARACTERS = 200_000;
const MOST_OTHERS = 20;

/** Changes whenever a case is settled, and when the run is erased. */
export const progressOf = ({ totals, erased }: Summary): string =>
  [...OUTCOMES.map((name) => totals[name]), erased].join();

export const Outcome = (row: CaseRow): ReactNode => (
  <>
    <Badge tone={TONES[row.outcome]}>{row.outcome}</Badge> {endingOf(row) && <Badge tone="warn">{endingOf(row)}</Badge>}{" "}
    {row.reusedFrom && <Badge tone="quiet">reused</Badge>}
  </>
);

function ScoreLine({ scorer, outcome, value, reason, metrics = {}, optional }: Score): ReactNode {
  const figures = [
    value !== null && value !== Number(outcome === "passed") && scoreText(value),
    ...Object.entries(metrics).map(([name, { numerator, denominator }]) => `${name} ${numerator}/${denominator}`),
    optional && "optional",
  ];
  return (
    <>
      <p>
        <b>{scorer}</b> <Badge tone={TONES[outcome]}>{outcome}</Badge>{" "}
        <small>{figures.filter(Boolean).join(" · ")}</small>
      </p>
      {reason && <Verbatim label={`Reason of ${scorer}`} text={reason} />}
    </>
  );
}

function factsOf({ attempts, latencyMs, usage, costUsd, finishReason, group, tags }: CaseRow): string {
  const facts = [
    attempts > 1 && plural(attempts, "attempt"),
    latencyMs !== undefined && formatDuration(latencyMs),
    usage && `${plural(usage.inputTokens, "token")} in, ${grouped(usage.outputTokens)} out`,
    costUsd && dollars(costUsd),
    finishReason && `finished by ${finishReason}`,
    group && `group ${group}`,
    tags?.length && `tags ${tags.join(", ")}`,
  ];
  return printable(facts.filter(Boolean).join(" · "));
}

/** What is shown apart is left out: a transcript holds the prompt and the tool calls. */
const textsOf = (row: CaseRow): ReturnType<typeof sectionsOf> =>
  sectionsOf(
    {
      ...row,
      scores: [],
      error: null,
      transcript: undefined,
      reusedFrom: undefined,
      ...(row.transcript && { prompt: undefined }),
    },
    MOST_CHARACTERS,
  );

/** How the other targets, variants and trials did on the same sample. */
function Others({ row, summary }: { readonly row: Case; readonly summary: Summary }): ReactNode {
  const query = { id: summary.run, eval: row.eval, sample: row.sample, limit: MOST_OTHERS };
  const { answer, isStale } = useQuery("/api/runs/{id}/cases", query, { onlyAfter: progressOf(summary) });
  const others = isStale ? [] : (answer?.cases.filter((other) => other.case !== row.case) ?? []);
  if (others.length === 0) return undefined;
  return (
    <>
      <h3>The same sample</h3>
      <section aria-label="The same sample">
        {others.map((other) => (
          <p key={other.case}>
            <Link set={{ case: other.case }}>
              {variantOf(other)}
              {other.trial > 0 && ` #${other.trial}`}
            </Link>{" "}
            <Outcome {...other} />
          </p>
        ))}
        {answer?.next && (
          <Link {...showCases({ eval: row.eval, sample: row.sample })}>There are more: list them all</Link>
        )}
      </section>
    </>
  );
}

/** Why it came out as it did goes first. */
function Details({ row, summary }: { readonly row: Case; readonly summary: Summary }): ReactNode {
  const { key, error, scores, transcript, claim, reusedFrom, erased } = row;
  return (
    <div className="padded">
      <p>
        <Outcome {...row} /> <code>{key}</code>
      </p>
      <small>{factsOf(row)}</small>
      {error !== null && !erased && <Verbatim label="Error" text={error} />}
      {scores.map((score, index) => (
        <ScoreLine key={index} {...score} />
      ))}
      {erased && (
        <p>
          Prompt and response: <Erased />
        </p>
      )}
      {textsOf(row).map(([heading, text]) => (
        <Fragment key={heading}>
          <h3>{heading}</h3>
          <Verbatim label={heading} text={text} />
        </Fragment>
      ))}
      {transcript && (
        <section className="transcript" aria-label="Transcript">
          <h3>Transcript</h3>
          {transcript.map((message, index) => (
            <div key={index}>
              <small>{printable(message.role)}</small>
              <Verbatim label={`Message ${index + 1}`} text={abridged(messageText(message), MOST_CHARACTERS)} />
            </div>
          ))}
        </section>
      )}
      <Others row={row} summary={summary} />
      {reusedFrom && <Link to={`/runs/${reusedFrom}`}>Reused from run {shortId(reusedFrom)}</Link>}
      {claim && (
        <Link to="/" set={{ why: claim }}>
          Served under claim {shortId(claim)}
        </Link>
      )}
    </div>
  );
}

export function CaseDrawer(summary: Summary): ReactNode {
  const chosen = useAddress().params.case;
  const options = { onlyAfter: progressOf(summary), isWanted: chosen !== undefined };
  const page = useQuery("/api/runs/{id}/cases", { id: summary.run, from: chosen, limit: 1 }, options);
  if (chosen === undefined) return undefined;
  return (
    <Drawer title="Case" name="case">
      <Answer to={page}>
        {({ cases: [row] }) =>
          row && (page.isStale || String(row.case) === chosen) ? (
            <Details row={row} summary={summary} />
          ) : (
            <Empty title="It is not settled at this time" />
          )
        }
      </Answer>
    </Drawer>
  );
}
