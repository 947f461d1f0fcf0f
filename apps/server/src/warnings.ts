import { categoryOf, idOf } from "@tenure/contracts";
import { Alteration, fleetProjection, type Subject } from "@tenure/projections";
import type { ProjectionName } from "@tenure/queries";
import { TRUST_STREAM } from "@tenure/trust";
import type { FastifyReply } from "fastify";
import * as t from "io-ts";

export const ALTERED_HEADER = "Tenure-Altered";

const MOST_LISTED = 100;

/** What an answer gains if it rests on altered records. In a list, the rows that name them gain it. */
export const Warning = t.partial({ altered: t.readonlyArray(Alteration) });
export type Warning = t.TypeOf<typeof Warning>;

export const withWarning = (answer: t.Mixed): t.Mixed =>
  answer instanceof t.ReadonlyArrayType ? t.readonlyArray(withWarning(answer.type)) : t.intersection([answer, Warning]);

interface Question {
  readonly projection?: ProjectionName | undefined;
  readonly subject?: Subject | undefined;
}

/** Whether a projection's answers take in this record, whatever they show of it. */
function isReadBy(projection: ProjectionName | undefined, { stream, type }: Alteration): boolean {
  const category = categoryOf(stream);
  if (projection === "fleet") return fleetProjection.aggregates.some((aggregate) => aggregate.category === category);
  // A task whose submission does not count may have been a run.
  return projection !== "runs" || category === "run" || type === "TaskSubmitted";
}

function mentionedBy(answer: unknown): (alteration: Alteration) => boolean {
  const text = JSON.stringify(answer);
  return ({ stream }) => idOf(stream) !== "" && text.includes(`"${idOf(stream)}`);
}

/** An answer about one task rests on that task and on whatever it names. Any other rests on its whole projection. */
function underlying(answer: object, altered: readonly Alteration[], { projection, subject }: Question): Alteration[] {
  const isMentioned = mentionedBy([subject?.id, answer]);
  return altered.filter(
    (each) =>
      each.stream === TRUST_STREAM || isMentioned(each) || (subject?.kind !== "task" && isReadBy(projection, each)),
  );
}

const listed = (answer: object, altered: readonly Alteration[]): object =>
  altered.length === 0 ? answer : { ...answer, altered };

/** Makes an answer, and its header, name the altered records that it rests on. */
export function warned(reply: FastifyReply, answer: object, known: readonly Alteration[], question: Question): object {
  const altered = known.length === 0 ? [] : underlying(answer, known, question).slice(0, MOST_LISTED);
  if (altered.length === 0) return answer;
  reply.header(ALTERED_HEADER, altered.map(({ position }) => position).join(", "));
  if (!Array.isArray(answer)) return listed(answer, altered);
  return answer.map((row) => listed(row, altered.filter(mentionedBy(row))));
}
