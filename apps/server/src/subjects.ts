import { shortId } from "@tenure/contracts";
import { resolveIdOrName, type Subject } from "@tenure/projections";
import { fleetAt, type ReadContext } from "@tenure/queries";
import { HttpError, statusOf } from "./failures.ts";
import type { Asking } from "./route.ts";

function named({ state, log }: ReadContext, typed: unknown): Subject | undefined {
  try {
    return typeof typed === "string" ? resolveIdOrName(state, log.key, typed, ["task", "claim", "island"]) : undefined;
  } catch (error) {
    // The query itself says what is wrong with the id.
    if (statusOf(error) >= 500) throw error;
    return undefined;
  }
}

/** What a query is about, as of now. */
export const subjectOf = (context: ReadContext, { id }: Asking): Subject | undefined => named(context, id);

/** The refusal for a query that found nothing at `at`, if that is because it names something that came later. */
export async function notYet(
  context: ReadContext,
  { id, baseline, candidate, at }: Asking,
): Promise<Error | undefined> {
  const { position } = await fleetAt(context, at);
  const runs = [baseline, candidate].map((side) => typeof side === "string" && side.split(":")[0]);
  for (const subject of [id, ...runs].map((typed) => named(context, typed))) {
    if (subject?.kind === "task" && subject.task.position > position) {
      const { spec, submittedAt } = subject.task;
      const name = `${spec.kind === "eval" ? "Run" : "Task"} ${shortId(subject.id)}`;
      const begins = { position: String(subject.task.position), time: new Date(submittedAt).toISOString() };
      return new HttpError(404, `${name} was not yet submitted at that moment.`, { begins });
    }
    if (subject?.kind === "task" && subject.id.startsWith(`${id}`) && subject.task.spec.kind === "eval")
      return new HttpError(404, `Run ${shortId(subject.id)} was submitted, but had no plan yet at that moment.`);
    if (subject?.kind === "claim" && subject.position > position)
      return new HttpError(404, `Claim ${shortId(subject.id)} was not yet made at that moment.`);
    if (subject?.kind === "island") return new HttpError(404, `Island ${subject.id} was not yet added at that moment.`);
  }
  return undefined;
}
