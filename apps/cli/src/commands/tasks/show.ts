import { formatUnits } from "@tenure/claims";
import { compareText, formatCommand, formatDuration, printable, shortId } from "@tenure/contracts";
import {
  type Attempt,
  describeCounts,
  type ItemRow,
  type StepDetail,
  type TaskDetail,
  type TaskRow,
} from "@tenure/projections";
import { type ReadContext, realFolder, type TaskQuery, taskDetail, tasks } from "@tenure/queries";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson } from "../../shell/output.ts";
import { momentOf, withReader } from "../../shell/session.ts";
import { type Cell, table } from "../../shell/table.ts";
import { filterOf, namedTasks, type SelectionFlags } from "./select.ts";
import { linesOfMove, standing } from "./wording.ts";

const ENDED_SHOWN = 20;

const STYLES = {
  Pending: "dim",
  Submitted: "dim",
  Running: "cyan",
  Waiting: "yellow",
  Blocked: "magenta",
  Done: "green",
  Failed: "red",
  Cancelled: "dim",
} as const;

const statusCell = ({ status }: TaskRow | StepDetail | ItemRow): Cell => ({ text: status, style: STYLES[status] });

const age = (time: string): string => formatDuration(Date.now() - Date.parse(time));

const stepCell = ({ step, stepsDone, stepCount }: TaskRow): string =>
  step === null || stepCount === 1 ? "" : `${step} (${stepsDone + 1}/${stepCount})`;

function note({ observed, reason, detached, status, owner, counts }: TaskRow): string {
  if (observed?.ownerGone) return "its owner is gone";
  const why = reason ?? (detached && status === "Submitted" && !owner ? "queued" : undefined);
  return [counts && describeCounts(counts), why].filter(Boolean).join("; ");
}

const taskTable = (rows: readonly TaskRow[]): string =>
  table<TaskRow>(
    [
      { title: "TASK", cell: ({ task }) => shortId(task) },
      { title: "NAME", cell: ({ name }) => name, widest: 36 },
      { title: "KIND", cell: ({ kind }) => kind },
      { title: "USER", cell: ({ user }) => user },
      { title: "STATUS", cell: statusCell },
      { title: "STEP", cell: stepCell, widest: 24 },
      { title: "AGE", cell: ({ submittedAt }) => age(submittedAt), alignRight: true },
      { title: "", cell: note, widest: 70 },
    ],
    rows,
  );

const whatItRuns = ({ command = [], eval: suite }: StepDetail): string => {
  if (suite !== undefined) return `eval ${suite}`;
  return command[0] === "sh" && command[1] === "-c" && command.length === 3
    ? (command[2] ?? "")
    : formatCommand(command);
};

const stepTable = (steps: readonly StepDetail[]): string =>
  table<StepDetail>(
    [
      { title: "STEP", cell: ({ name }) => name },
      { title: "STATUS", cell: statusCell },
      { title: "KIND", cell: ({ kind }) => kind },
      { title: "RUNS", cell: whatItRuns, widest: 50 },
      { title: "OUTPUT", cell: ({ output = "" }) => output, widest: 40 },
    ],
    steps,
  );

/** A fan-out's counts, and a line for each item. */
function itemTable({ name, counts = {}, items = [] }: StepDetail): string {
  if (items.length === 0) return "";
  const names = [...new Set(items.flatMap(({ parameters }) => Object.keys(parameters)))];
  const values = names.map((title) => ({
    title,
    cell: ({ parameters }: ItemRow) => parameters[title] ?? "",
    widest: 30,
  }));
  const lines = table<ItemRow>(
    [
      { title: "TASK", cell: ({ task = "" }) => shortId(task) },
      ...(names.length > 0 ? values : [{ title: "ITEM", cell: ({ item }: ItemRow) => item, widest: 50 }]),
      { title: "STATUS", cell: statusCell },
      { title: "OUTPUT", cell: ({ output = "" }) => output, widest: 50 },
      { title: "", cell: ({ reason = "" }) => reason, widest: 70 },
    ],
    items,
  );
  return `${printable(name)}: ${describeCounts(counts)}\n${lines}`;
}

const took = ({ startedAt, endedAt }: Attempt): string =>
  endedAt === undefined ? "" : formatDuration(Date.parse(endedAt) - Date.parse(startedAt));

const attemptTable = (attempts: readonly Attempt[]): string =>
  table<Attempt>(
    [
      { title: "ATTEMPT", cell: ({ step }) => step },
      { title: "STARTED", cell: ({ startedAt }) => `${age(startedAt)} ago`, alignRight: true },
      { title: "TOOK", cell: took, alignRight: true },
      {
        title: "UNITS",
        cell: ({ placements }) => placements.map(({ island, units }) => `${island}[${formatUnits(units)}]`).join(" "),
      },
      { title: "OUTCOME", cell: ({ outcome, rewound }) => (rewound ? `${outcome}, rewound` : outcome) },
      { title: "", cell: ({ reason = "" }) => reason, widest: 70 },
    ],
    attempts,
  );

function describe(detail: TaskDetail): string {
  const { attempts, next, owner, observed, deleted } = detail;
  const rewinds = detail.rewinds.map(({ user, to, time, forced, compensated }) => {
    const undone = compensated.length > 0 ? `, undoing ${compensated.join(", then ")}` : "";
    return printable(`${user} rewound it to ${to} ${age(time)} ago${forced ? " with --force" : ""}${undone}.`);
  });
  const items = new Set(detail.steps.flatMap(({ items = [] }) => items.map(({ task }) => task)));
  const children = detail.children.filter(({ task }) => !items.has(task));
  const ownership = owner
    ? ` Its owner is pid ${owner.pid} on ${owner.host}${observed?.ownerGone ? ", which is gone" : ""}.`
    : "";
  return [
    `${standing(detail)}\n${printable(`${detail.user} submitted it ${age(detail.submittedAt)} ago, in ${realFolder(detail.cwd)}.${ownership}`)}`,
    stepTable(detail.steps),
    attempts.length > 0 && attemptTable(attempts),
    ...detail.steps.map(itemTable),
    children.length > 0 && taskTable(children),
    rewinds.join("\n"),
    deleted ? "It was deleted." : linesOfMove(next).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

interface TasksFlags extends QueryFlags, SelectionFlags {
  readonly limit?: number;
}

/**
 * Children are shown with their parent's detail, unless they need a person. With no limit, all that have not ended are
 * shown.
 */
async function listing(reader: ReadContext, query: TaskQuery): Promise<{ rows: TaskRow[]; hasMore: boolean }> {
  const { limit } = query;
  const most = limit ?? ENDED_SHOWN;
  const ended = await tasks(reader, { ...query, levels: ["top"], hasEnded: true, limit: most + 1 });
  const live = await tasks(reader, { ...query, hasEnded: false, limit: undefined });
  const rows = [
    ...live.filter(({ parent, status }) => parent === null || status === "Blocked"),
    ...ended.slice(0, most),
  ].sort((a, b) => compareText(b.submittedAt, a.submittedAt));
  return { rows: rows.slice(0, limit), hasMore: ended.length > most || rows.length > (limit ?? rows.length) };
}

export const showTasks: Handler<TasksFlags> = (ids, flags) =>
  withReader(flags, async (reader) => {
    const [at, isFiltered] = [momentOf(flags), Boolean(flags.user || flags.state)];
    if (ids[0] !== undefined && ids.length === 1 && !isFiltered) {
      const detail = await taskDetail(reader, ids[0], at);
      return flags.json ? printJson(detail) : print(describe(detail));
    }
    const query = { ...filterOf(flags), at, limit: flags.limit };
    if (flags.json)
      return printJson(
        ids.length > 0 ? (await namedTasks(reader, ids, flags, at)).slice(0, flags.limit) : await tasks(reader, query),
      );
    const { rows, hasMore } =
      ids.length > 0
        ? { rows: await namedTasks(reader, ids, flags, at), hasMore: false }
        : await listing(reader, query);
    if (rows.length > 0)
      return print(taskTable(rows) + (hasMore ? "\n\nOlder tasks are not shown. Raise --limit to see more." : ""));
    return print(
      isFiltered || ids.length > 0
        ? "No task matches."
        : "No tasks yet. Start one with `tenure submit WORKFLOW` or `tenure run -- COMMAND`.",
    );
  });
