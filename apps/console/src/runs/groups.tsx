import type { Result, Summary } from "@tenure/evals/results";
import { unrankedOf } from "@tenure/reports/standing";
import { grouped, NO_FIGURE, percent, range, variantOf } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { Card } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { showCases } from "./links.ts";
import { casesOf } from "./scores.tsx";

function columnOf(result: Result, summary: Summary): Column<string> {
  const groups = new Map(result.groups?.map((each) => [each.group, each]));
  const unranked = unrankedOf(result, summary);
  return {
    title: unranked ? `${variantOf(result)} (${unranked})` : variantOf(result),
    kind: "number",
    cell(group): ReactNode {
      const own = groups.get(group);
      if (own === undefined) return NO_FIGURE;
      return (
        <Link title={range(own.interval)} {...showCases({ ...casesOf(result), group })}>
          {unranked ? percent(own.passRate) : <b>{percent(own.passRate)}</b>} <small>of {grouped(own.cases)}</small>
        </Link>
      );
    },
  };
}

const NAME: Column<string> = { title: "Group", cell: (group) => <span className="whole-name">{group}</span> };

/** For each eval with a `groupBy`, a row for each group and a column for each target. */
export function Groups(summary: Summary): ReactNode {
  const results = summary.results.filter(({ groups }) => groups);
  return [...new Set(results.map((result) => result.eval))].map((name) => {
    const own = results.filter((result) => result.eval === name);
    const groups = new Set(own.flatMap(({ groups = [] }) => groups.map(({ group }) => group)));
    return (
      <Card key={name} title={`${name} by group`}>
        <div className="tally groups">
          <Table
            columns={[NAME, ...own.map((each) => columnOf(each, summary))]}
            rows={[...groups].sort()}
            keyOf={String}
          />
        </div>
      </Card>
    );
  });
}
