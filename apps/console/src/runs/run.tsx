import { plural, shortId } from "@tenure/contracts";
import type { Summary } from "@tenure/evals/results";
import { caveatsOf, shownStatus } from "@tenure/reports/standing";
import { dollars, findingsOf, grouped, titleOf } from "@tenure/reports/wording";
import { Fragment, type ReactNode } from "react";
import { type Changes, Link, useAddress } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Answer, Figure, Heading, Notice } from "../parts/parts.tsx";
import { Cases } from "./cases.tsx";
import { Compare } from "./compare.tsx";
import { Groups } from "./groups.tsx";
import { showCases, showView } from "./links.ts";
import { doneText, OUTCOMES, Progress, RunBadge } from "./progress.tsx";
import { Providers, Replicas } from "./providers.tsx";
import { Scores } from "./scores.tsx";
import { Targets } from "./targets.tsx";

const Overview = (summary: Summary): ReactNode => (
  <>
    <Targets {...summary} />
    <div className="pair">
      <Scores {...summary} />
      <Providers {...summary} />
    </div>
    <Groups {...summary} />
    <Replicas {...summary} />
  </>
);

const VIEWS = [
  { view: undefined, title: "Scores", View: Overview },
  { view: "compare", title: "Compare", View: Compare },
  { view: "cases", title: "Cases", View: Cases },
] as const;

function Totals(summary: Summary): ReactNode {
  const { totals } = summary;
  const count = (label: ReactNode, cases: number, filter: Changes): ReactNode => (
    <Figure key={String(Object.values(filter))} label={label}>
      {cases === 0 ? 0 : <Link {...showCases(filter)}>{grouped(cases)}</Link>}
    </Figure>
  );
  return (
    <div className="card totals">
      <dl className="figures">
        <Figure label="Done">{doneText(summary)}</Figure>
        {OUTCOMES.filter((name) => name !== "skipped" || totals.skipped > 0).map((outcome) =>
          count(
            <>
              <i className={`swatch ${outcome}`} /> <span className="capital">{outcome}</span>
            </>,
            totals[outcome],
            { outcome },
          ),
        )}
        {totals.cutOff > 0 && count("Cut off", totals.cutOff, { flag: "cut-off" })}
        {totals.refused > 0 && count("Refused", totals.refused, { flag: "refused" })}
        {totals.reused > 0 && count("Reused", totals.reused, { flag: "reused" })}
        <Figure label="Tokens">{grouped(totals.inputTokens + totals.outputTokens)}</Figure>
        {totals.costUsd > 0 && <Figure label="Cost">{dollars(totals.costUsd)}</Figure>}
      </dl>
      <Progress totals={totals} />
    </div>
  );
}

function Notices(summary: Summary): ReactNode {
  const { stoppedEarly, erased } = summary;
  // The badge already says that a run is going.
  const caveats = caveatsOf(shownStatus(summary) === "running" ? { ...summary, status: "complete" } : summary);
  return (
    <>
      {caveats.map((text) => (
        <Notice key={text} tone="warn" text={text} />
      ))}
      {stoppedEarly && (
        <Notice tone="good" text={`Stopped early: ${findingsOf(stoppedEarly)}. Every interval allows for that.`} />
      )}
      {erased && <Notice tone="quiet" text="The text of this run was erased. Its scores and costs are kept." />}
    </>
  );
}

function Details(summary: Summary): ReactNode {
  const { run, startedAt, reusedFrom = [] } = summary;
  const { params } = useAddress();
  const open = VIEWS.find(({ view }) => view === params.view) ?? VIEWS[0];
  return (
    <>
      <Heading title={titleOf(summary)}>
        <RunBadge {...summary} />
        <p className="quiet">
          run <code>{shortId(run)}</code>
          {startedAt && `, started on ${dayAndTime(startedAt)}`}
          {reusedFrom.map((source) => (
            <Fragment key={source.run}>
              , with {plural(source.cases, "response")} from{" "}
              <Link to={`/runs/${source.run}`}>{shortId(source.run)}</Link>
            </Fragment>
          ))}
        </p>
        <span className="links">
          <Link className="button" to={`/tasks/${run}`}>
            Task
          </Link>
          <Link className="button" to="/log" set={{ stream: `run-${run}` }}>
            Events
          </Link>
        </span>
      </Heading>
      <Notices {...summary} />
      <Totals {...summary} />
      <nav className="segments views" id="run" aria-label="Views of the run">
        {VIEWS.map(({ view, title }) => (
          <Link key={title} set={showView(view).set} aria-current={view === open.view}>
            {title}
          </Link>
        ))}
      </nav>
      <open.View {...summary} />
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
