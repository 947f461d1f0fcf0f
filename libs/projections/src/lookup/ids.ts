import { hostAggregate, islandAggregate } from "@tenure/claims";
import type { ReadModel } from "@tenure/contracts";
import { type Position, printable, TenureError } from "@tenure/contracts";
import { isFinal, type Task } from "@tenure/workflow";
import { liveClaims } from "../fleet/live.ts";
import { type ClaimRow, TABLES } from "../fleet/projection.ts";
import { take, tasksOn, tasksWithPrefix } from "../tasks/find.ts";
import { isPairwise, LISTS } from "../tasks/lists.ts";

/** Something that a user can name. A run is a task of kind `eval`. */
export type Subject =
  | { readonly kind: "task"; readonly id: string; readonly task: Task }
  | ({ readonly kind: "claim"; readonly id: string } & ClaimRow)
  | { readonly kind: "island"; readonly id: string }
  | { readonly kind: "host"; readonly id: string };

/** Nothing has the id that was typed. */
export class UnknownId extends TenureError {}

/** Of the things that an ambiguous prefix could mean. */
const MOST_NAMED = 5;

const named = (ids: Iterable<string>, prefix: string): string[] => [...ids].filter((id) => id.startsWith(prefix));

const FINDERS: { readonly [Kind in Subject["kind"]]: (view: ReadModel, prefix: string) => Subject[] } = {
  task: (view, prefix) => tasksWithPrefix(view, prefix, MOST_NAMED).map((found) => ({ kind: "task", ...found })),
  claim: (view, prefix) => [
    ...liveClaims(view)
      .filter(({ claim }) => claim.claim.startsWith(prefix))
      .map(({ island, claim }): Subject => ({ kind: "claim", id: claim.claim, island, position: claim.position })),
    ...view
      .rows({ table: TABLES.claims, keyPrefix: prefix, limit: MOST_NAMED })
      .map(({ key, value }): Subject => ({ kind: "claim", id: key, ...(value as ClaimRow) })),
  ],
  island: (view, prefix) => named(view.live(islandAggregate).keys(), prefix).map((id) => ({ kind: "island", id })),
  host: (view, prefix) => named(view.live(hostAggregate).keys(), prefix).map((id) => ({ kind: "host", id })),
};

const LISTED_BY = { task: "tasks", claim: "status", island: "status", host: "status" } as const;

function latestRunOf(view: ReadModel, key: string): string | undefined {
  for (const { id, task } of tasksOn(view, LISTS.runsOf(key))) if (!isPairwise(task)) return id;
  return undefined;
}

/** Finds the one thing of these kinds whose id is `typed` or starts with it. `last` is the latest run of `key`. */
export function resolveId<Kind extends Subject["kind"]>(
  view: ReadModel,
  key: string,
  typed: string,
  kinds: readonly [Kind, ...Kind[]],
): Extract<Subject, { kind: Kind }> {
  const prefix = (typed === "last" ? latestRunOf(view, key) : undefined) ?? typed.trim();
  const found = prefix === "" ? [] : kinds.flatMap((kind) => FINDERS[kind](view, prefix));
  const subject = found.find(({ id }) => id === prefix) ?? (found.length === 1 ? found[0] : undefined);
  if (subject) return subject as Extract<Subject, { kind: Kind }>;

  if (found.length > 1) {
    const some = found.slice(0, MOST_NAMED).map(({ kind, id }) => `${kind} ${id}`);
    throw new TenureError("input", `"${typed}" could be ${some.join(" or ")}. Type more of the id.`);
  }
  if (typed === "last") throw new UnknownId("input", "You have no runs yet. Start one with `tenure eval SUITE`.");
  const hint = `\`tenure ${LISTED_BY[kinds[0]]}\` lists them.`;
  throw new UnknownId("input", `No ${kinds.join(" or ")} has an id that starts with "${printable(typed)}". ${hint}`);
}

/** As `resolveId`, but `last` is the latest claim that `key` holds. */
export function resolveClaim(view: ReadModel, key: string, typed: string): Extract<Subject, { kind: "claim" }> {
  if (typed !== "last") return resolveId(view, key, typed, ["claim"]);
  const own = liveClaims(view).filter(({ claim }) => claim.key === key);
  const [latest] = own.sort((a, b) => b.claim.position - a.claim.position);
  if (!latest) throw new UnknownId("input", "You hold no claim. `tenure status` lists everyone's.");
  return resolveId(view, key, latest.claim.claim, ["claim"]);
}

/** As `resolveId`, but `last` may be a workflow too, and a name stands for the latest workflow or command of `key` that has it. */
export function resolveTask(view: ReadModel, key: string, typed: string): Extract<Subject, { kind: "task" }> {
  const id = typed === "last" ? latestStartedBy(view, key) : latestOn(view, LISTS.named(key, typed));
  return resolveId(view, key, id ?? typed, ["task"]);
}

const latestOn = (view: ReadModel, list: string): string | undefined => take(tasksOn(view, list), 1)[0]?.id;

function latestStartedBy(view: ReadModel, key: string): string {
  const id = latestOn(view, LISTS.started(key));
  if (id === undefined)
    throw new UnknownId("input", "You have no workflow or run yet. `tenure tasks` lists other tasks.");
  return id;
}

/** As `resolveTask`, for more kinds. Here an id goes before a name. */
export function resolveIdOrName<Kind extends Subject["kind"]>(
  view: ReadModel,
  key: string,
  typed: string,
  kinds: readonly [Kind, ...Kind[]],
): Extract<Subject, { kind: Kind }> {
  if (typed === "last") return resolveId(view, key, latestStartedBy(view, key), kinds);
  try {
    return resolveId(view, key, typed, kinds);
  } catch (error) {
    const named = error instanceof UnknownId ? latestOn(view, LISTS.named(key, typed)) : undefined;
    if (named === undefined) throw error;
    return resolveId(view, key, named, kinds);
  }
}

/** The positions between which a claim, or a task with its claims, has events. One that goes on ends where `view` is. */
export function extentOf(view: ReadModel, subject: Extract<Subject, { kind: "task" | "claim" }>): [Position, Position] {
  const { id } = subject;
  const rowAt = (table: string): Position =>
    view.rows({ table, keyPrefix: id }).find(({ key }) => key === id)?.position ?? 0;
  const held = liveClaims(view).map(({ claim }) => claim);
  if (subject.kind === "claim") {
    return [subject.position, held.some(({ claim }) => claim === id) ? view.position : rowAt(TABLES.claims)];
  }
  const goesOn = !isFinal(subject.task) || held.some(({ task }) => task === id);
  return [subject.task.position, goesOn ? view.position : Math.max(rowAt(TABLES.tasks), rowAt(TABLES.claimEnds))];
}
