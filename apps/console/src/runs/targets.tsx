import { plural, printable } from "@tenure/contracts";
import { rankTargets, type Summary } from "@tenure/evals/results";
import { targetsTable } from "@tenure/reports/tables";
import { NO_FIGURE } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { type Changes, Link } from "../frame/address.tsx";
import { Card } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { showCases, showComparison } from "./links.ts";
import { Rate } from "./progress.tsx";

type Row = ReturnType<typeof rankTargets>[number];

/** The columns of the reports' table whose counts lead to their cases. */
const FILTERS: Readonly<Record<string, Changes>> = {
  Passed: { outcome: "passed" },
  Failed: { outcome: "failed" },
  Errored: { outcome: "errored" },
  "Cut off": { flag: "cut-off" },
  Refused: { flag: "refused" },
  Reused: { flag: "reused" },
};
const DRAWN_HERE = ["Target", "Pass rate", "Caveat"];

function countColumns(summary: Summary): Column<Row>[] {
  const { columns, rows } = targetsTable(summary);
  const cellsOf = new Map(rows.map((cells) => [cells[0], cells]));
  return columns.flatMap(({ title, numeric }, index) => {
    function cell({ target }: Row): ReactNode {
      const [text, filter] = [cellsOf.get(target)?.[index], FILTERS[title]];
      return filter && text !== NO_FIGURE && text !== "0" ? (
        <Link {...showCases({ target, ...filter })}>{text}</Link>
      ) : (
        text
      );
    }
    return DRAWN_HERE.includes(title) ? [] : { title, cell, ...(numeric && { kind: "number" as const }) };
  });
}

export function Targets(summary: Summary): ReactNode {
  const rows = rankTargets(summary);
  const hasRanks = rows.some(({ rank }) => rank !== undefined);
  const rank: Column<Row> = { title: "Rank", cell: (row) => row.rank ?? NO_FIGURE };
  const asBaseline: Column<Row> = {
    title: "Compare",
    cell: ({ target }) => <Link {...showComparison(`${summary.run}:${target}`)}>As baseline</Link>,
  };
  const columns: Column<Row>[] = [
    ...(hasRanks ? [rank] : []),
    { title: "Target", cell: ({ target }) => <b className="whole-name">{target}</b> },
    { title: "Pass rate", cell: (row) => <Rate counts={row} run={summary} /> },
    ...countColumns(summary),
    ...(rows.length > 1 ? [asBaseline] : []),
  ];
  const errors = rows.flatMap(({ target, errors = [] }) => errors.map((error) => ({ target, ...error })));
  return (
    <Card title="Targets" tools={hasRanks && <small>By pass rate. A comparison tells whether a gap is real.</small>}>
      <div className="tally">
        <Table columns={columns} rows={rows} keyOf={({ target }) => target} />
      </div>
      {errors.length > 0 && (
        <ul className="padded troubles" aria-label="Commonest errors">
          {errors.map(({ target, cases, message }) => (
            <li key={`${target} ${message}`}>
              <b>{target}</b>, {plural(cases, "case")}: <span className="warn">{printable(message)}</span>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
