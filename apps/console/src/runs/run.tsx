import { shortId } from "@tenure/contracts";
import type { Summary } from "@tenure/evals/results";
import { caveatsOf } from "@tenure/reports/standing";
import { dollars, grouped, percent, titleOf } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Answer, Figure, Heading, Notice } from "../parts/parts.tsx";
import { CaseDrawer, Cases } from "./cases.tsx";
import { Compare } from "./compare.tsx";
import { OUTCOMES, Progress, passRateOf, RunBadge } from "./progress.tsx";
import { Providers } from "./providers.tsx";
import { Scores } from "./scores.tsx";

const Totals = ({ totals }: Summary): ReactNode => (
  <div className="card totals">
    <dl className="figures">
      <Figure label="Settled">
        {grouped(totals.cases - totals.pending)} <small>of {grouped(totals.cases)}</small>
      </Figure>
      <Figure label="Pass rate">{percent(passRateOf(totals))}</Figure>
      {OUTCOMES.filter((name) => name !== "skipped" || totals.skipped > 0).map((name) => (
        <Figure
          key={name}
          label={
            <>
              <i className={`swatch ${name}`} /> <span className="capital">{name}</span>
            </>
          }
        >
          {grouped(totals[name])}
        </Figure>
      ))}
      {totals.cutOff > 0 && <Figure label="Cut off">{grouped(totals.cutOff)}</Figure>}
      {totals.refused > 0 && <Figure label="Refused">{grouped(totals.refused)}</Figure>}
      <Figure label="Tokens">{grouped(totals.inputTokens + totals.outputTokens)}</Figure>
      {totals.costUsd > 0 && <Figure label="Cost">{dollars(totals.costUsd)}</Figure>}
    </dl>
    <Progress totals={totals} />
  </div>
);

/** The badge already says that a run is going, and one whose process is gone is not. */
function warningsOf(summary: Summary): string[] {
  if (summary.status !== "running") return caveatsOf(summary);
  return caveatsOf({ ...summary, status: summary.observed?.ownerGone ? "incomplete" : "complete" });
}

function Details(summary: Summary): ReactNode {
  const { run, startedAt } = summary;
  return (
    <>
      <Heading title={titleOf(summary)}>
        <RunBadge {...summary} />
        <span className="quiet">
          run <code>{shortId(run)}</code>
          {startedAt && `, started on ${dayAndTime(startedAt)}`}
        </span>
        <span className="links">
          <Link className="button" to={`/tasks/${run}`}>
            Task
          </Link>
          <Link className="button" to="/log" set={{ stream: `run-${run}` }}>
            Events
          </Link>
        </span>
      </Heading>
      {warningsOf(summary).map((text) => (
        <Notice key={text} tone="warn" text={text} />
      ))}
      <Totals {...summary} />
      <div className="pair">
        <Scores {...summary} />
        <Providers {...summary} />
      </div>
      <Compare {...summary} />
      <div className="beside" id="cases">
        <Cases {...summary} />
        <CaseDrawer {...summary} />
      </div>
    </>
  );
}

export function RunView({ id }: { readonly id: string }): ReactNode {
  return (
    <Answer to={useQuery("/api/runs/{id}", { id }, { everyMs: OBSERVE_MS })}>
      {(summary) => <Details {...summary} />}
    </Answer>
  );
}
