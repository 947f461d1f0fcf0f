import { formatDuration, plural, printable } from "@tenure/contracts";
import { formatParams, type Summary } from "@tenure/evals/results";
import { CASE_FLAGS } from "@tenure/evals/scoresheet";
import { causeOf, grouped, NO_FIGURE, scoreText, sectionsOf, variantOf } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import { type ReactNode, useState } from "react";
import { type Changes, Link, useAddress } from "../frame/address.tsx";
import { type Asked, useQuery } from "../frame/api.ts";
import { FIRST_PAGE, NoRows, PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Badge, Card, ChoiceFilter, Erased, TextFilter } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { type Case, CaseDrawer, Outcome, progressOf } from "./case.tsx";
import { filtersIn, showCases } from "./links.ts";
import { OUTCOMES } from "./progress.tsx";

type Page = Answers["/api/runs/{id}/cases"];

const GIST_CHARACTERS = 200;
const AROUND_MATCH_CHARACTERS = 40;
/** The first round of a search is short, so that its first results come at once. Each later one is a little longer. */
const SEARCH_MS = { first: 60, more: 10 };

/** A search that has run out of time is asked again, and the server goes on from where it was. */
function useCases(summary: Summary, query: Changes): Asked<Page> {
  const key = JSON.stringify(query);
  const [rounds, setRounds] = useState({ key, done: 0 });
  const done = rounds.key === key ? rounds.done : 0;
  const searchMs = query.search && SEARCH_MS.first + done * SEARCH_MS.more;
  const page = useQuery(
    "/api/runs/{id}/cases",
    { id: summary.run, ...query, searchMs },
    { onlyAfter: progressOf(summary) },
  );
  if (!page.isStale && page.answer?.searched) setRounds({ key, done: done + 1 });
  return done > 0 ? { ...page, isStale: false } : page;
}

/** Where the search found its text, or else what went wrong, or else the response. */
function Gist({ row, search }: { readonly row: Case; readonly search: string }): ReactNode {
  if (row.erased) return <Erased />;
  for (const [heading, text] of search ? sectionsOf(row, Infinity) : []) {
    const start = text.toLowerCase().indexOf(search.toLowerCase());
    if (start < 0) continue;
    const [from, end] = [Math.max(0, start - AROUND_MATCH_CHARACTERS), start + search.length];
    return (
      <>
        {heading}: {from > 0 && "…"}
        {printable(text.slice(from, start))}
        <mark>{printable(text.slice(start, end))}</mark>
        {printable(text.slice(end, end + AROUND_MATCH_CHARACTERS))}
        {text.length > end + AROUND_MATCH_CHARACTERS && "…"}
      </>
    );
  }
  return printable((causeOf(row) ?? row.response ?? "").slice(0, GIST_CHARACTERS));
}

const CASE: Column<Case> = {
  title: "Case",
  cell: (row) => (
    <Link className="row-link whole-name" set={{ case: row.case }}>
      {row.eval}/{row.sample}
      {row.trial > 0 && ` #${row.trial}`}
    </Link>
  ),
};
const SCORE: Column<Case> = {
  title: "Score",
  kind: "number",
  cell: ({ aggregate }) => (aggregate === null ? NO_FIGURE : scoreText(aggregate)),
};

const columnsOf = ({ results }: Summary, search: string): Column<Case>[] => [
  CASE,
  { title: "Target", cell: (row) => <span className="whole-name">{variantOf(row)}</span> },
  { title: "Outcome", cell: (row) => <Outcome {...row} /> },
  ...(results.some(({ graded }) => graded) ? [SCORE] : []),
  {
    title: search ? "Found in" : "Response, or what went wrong",
    kind: "wide",
    cell: (row) => (
      <span className={search ? "excerpt" : "quiet"}>
        <Gist row={row} search={search} />
      </span>
    ),
  },
  {
    title: "Took",
    kind: "number",
    cell: ({ latencyMs }) => (latencyMs === undefined ? NO_FIGURE : formatDuration(latencyMs)),
  },
];

function Rows({
  page,
  summary,
  isFiltered,
}: {
  readonly page: Page;
  readonly summary: Summary;
  readonly isFiltered: boolean;
}): ReactNode {
  const { cases, next, total, searched } = page;
  const { case: chosen, search = "" } = useAddress().params;
  return (
    <>
      {searched && (
        <p className="padded quiet" role="status">
          Still searching: {grouped(searched.cases)} of {plural(searched.of, "case")} so far.
        </p>
      )}
      {cases.length > 0 && (
        <Table
          columns={columnsOf(summary, search.trim())}
          rows={cases}
          keyOf={(row) => String(row.case)}
          chosen={chosen}
        />
      )}
      {cases.length === 0 && !searched && <NoRows title={isFiltered ? "No case matches" : "No case is settled yet"} />}
      <Pager rows={cases.length} total={total} hasNext={next !== null} top="cases" />
    </>
  );
}

function Filters({ results, targets, totals }: Summary): ReactNode {
  const { params } = useAddress();
  const own = results.filter((result) => result.eval === (params.eval ?? result.eval));
  const hasFlags = totals.cutOff + totals.refused + totals.reused > 0;
  const choices = [
    ["eval", "Eval", results.map((result) => result.eval)],
    ["target", "Target", targets.map(({ target }) => target)],
    ["params", "Axes", own.map((result) => formatParams(result.params))],
    ["group", "Group", own.flatMap(({ groups = [] }) => groups.map(({ group }) => group))],
    ["outcome", "Outcome", OUTCOMES],
    ["flag", "Response", hasFlags ? CASE_FLAGS : []],
  ] as const;
  return (
    <>
      {params.sample && <Badge tone="accent">sample {params.sample}</Badge>}
      <TextFilter name="search" label="Prompt, response or reason" resets={FIRST_PAGE} />
      {choices
        .filter(([name, , values]) => new Set(values).size > 1 || name in params)
        .map(([name, label, values]) => (
          <ChoiceFilter key={name} name={name} label={label} choices={values} resets={FIRST_PAGE} />
        ))}
    </>
  );
}

export function Cases(summary: Summary): ReactNode {
  const filters = filtersIn(useAddress().params);
  const isFiltered = Object.values(filters).some(Boolean);
  const page = useCases(summary, { ...filters, offset: useOffset(), limit: PAGE_ROWS, preview: GIST_CHARACTERS });
  const tools = (
    <>
      <Filters {...summary} />
      {isFiltered && (
        <Link className="button" set={showCases({}).set}>
          Clear
        </Link>
      )}
    </>
  );
  return (
    <div className="beside" id="cases">
      <Card title="Cases" tools={tools}>
        <Answer to={page}>{(answer) => <Rows page={answer} summary={summary} isFiltered={isFiltered} />}</Answer>
      </Card>
      <CaseDrawer {...summary} />
    </div>
  );
}
