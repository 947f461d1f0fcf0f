import { plural, printable } from "@tenure/contracts";
import { type DryRun, dryRunOf } from "@tenure/eval-runner";
import type { Plan } from "@tenure/evals/plan";
import { asText } from "@tenure/evals/suite";
import { grouped, percent } from "@tenure/reports";
import { EXIT } from "../../shell/exit.ts";
import { paint, print, printJson, say } from "../../shell/output.ts";
import { type Column, oneLine, table } from "../../shell/table.ts";
import type { CallFlags } from "./flags.ts";

type Row = DryRun["evals"][number];

const figure = (title: string, cell: (row: Row) => string): Column<Row> => ({ title, alignRight: true, cell });

const COUNTS: readonly Column<Row>[] = [
  { title: "Eval", cell: ({ name }) => name },
  figure("Samples", ({ samples }) => grouped(samples)),
  figure("Targets", ({ targets }) => grouped(targets.length)),
  figure("Axis values", ({ variants }) => grouped(variants)),
  figure("Trials", ({ trials }) => grouped(trials)),
  figure("Cases", ({ cases }) => grouped(cases)),
];

const TRIVIAL: readonly Column<Row>[] = [
  figure("Empty answer passes", ({ trivial }) => percent(trivial?.empty)),
  figure("Echo passes", ({ trivial }) => percent(trivial?.echo)),
];

function exampleLines({ name, example }: Row): string[] {
  if (example === undefined) return [];
  const { sample, messages, continuations = [], expected } = example;
  const parts = [
    ...messages.map(({ role, content }) => [role, content]),
    ...continuations.map((text) => ["continuation", text]),
    ...(expected === undefined ? [] : [["expected", expected]]),
  ];
  const lines = parts.map(([label, text]) => `${paint("dim", oneLine(`[${label}]`))} ${printable(asText(text ?? ""))}`);
  return [paint("bold", oneLine(`${name}, sample ${sample}`)), ...lines, ""];
}

export async function showDryRun(plan: Plan, { json }: CallFlags): Promise<number> {
  const dryRun = await dryRunOf(plan, process.env);
  const { evals, cases, skipped } = dryRun;
  for (const [target, reason] of Object.entries(skipped)) say(`cannot call ${target}: ${reason}`);
  const columns = evals.some(({ trivial }) => trivial) ? [...COUNTS, ...TRIVIAL] : COUNTS;
  const servers = Object.entries(dryRun.replicas).map(([target, { min, max }]) =>
    oneLine(`${target}: ${plural(min, "replica")}${max > min ? `, and up to ${max - min} more on idle units` : ""}.`),
  );
  const total = `${plural(cases, "case")}. Nothing was run.`;
  await (json
    ? printJson(dryRun)
    : print(...evals.flatMap(exampleLines), table(columns, evals), "", ...servers, total));
  return EXIT.ok;
}
