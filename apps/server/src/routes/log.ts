import { within } from "@tenure/host";
import { JournalPage, journalProjection } from "@tenure/projections";
import { Head, head, journal, projectionFor, type Tail } from "@tenure/queries";
import * as t from "io-ts";
import { DatedReport } from "../audit.ts";
import { HttpError } from "../failures.ts";
import { choice, count, pageSize, route, type Served, text } from "../route.ts";

/** How long a request waits for the first fold of a long log. */
const TIMEOUT_MS = 5000;

async function tailOf({ tail, verifier, clock, state }: Served): Promise<Tail | undefined> {
  const read = await within(clock, TIMEOUT_MS, tail.read());
  if (!read)
    throw new HttpError(503, `The log has been read up to ${tail.position} of ${state.position}. Ask again soon.`);
  // An altered record is shown as the store has it, and not as it was first read.
  return verifier.altered.length === 0 ? read : undefined;
}

export const LOG_ROUTES = {
  "/api/head": route({
    summary: "How far the log reaches, in position and in time",
    parameters: {},
    answer: Head,
    ask: (context, { at }) => head(context, at),
  }),
  "/api/log": route({
    summary: "A page of the log, latest first, with the records that do not verify",
    projection: "log",
    parameters: {
      before: count("Only records before this position. Each page gives that of the next."),
      limit: pageSize,
      stream: text("Only streams whose names start with this."),
      search: text("Only records whose stream, type, user or data holds this, in any letter case."),
      verdict: choice("Only records that readers accept, or skip.", ["accepted", "skipped"]),
      preview: count("Give each record's data as text, cut to this many characters."),
    },
    answer: JournalPage,
    async ask(context, { at, ...query }) {
      // The fleet's records are quick to fold, and need not wait for the tail.
      const needsTail = !at && projectionFor(query.stream) === journalProjection;
      const tail = needsTail ? await tailOf(context) : undefined;
      const page = await journal(context, { ...query, audited: context.verifier.verdictOn }, at, tail);
      for (const entry of page.entries) if (entry.problem) context.verifier.suspect(entry);
      return page;
    },
  }),
  "/api/audit": route({
    summary: "The report of `tenure audit verify`, which may be a recent one: it says when it was made",
    projection: "log",
    parameters: {},
    answer: DatedReport,
    isOfNow: true,
    ask: ({ verifier, state }) => verifier.report(state.position),
  }),
  "/api/audit/latest": route({
    summary: "The same with no wait: null until an audit ends, and the position that the next has reached",
    projection: "log",
    parameters: {},
    answer: t.type({ report: t.union([DatedReport, t.null]), reached: t.string }),
    isOfNow: true,
    ask: async ({ verifier }) => verifier.standing,
  }),
};
