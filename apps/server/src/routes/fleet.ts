import { parseUnits } from "@tenure/claims";
import { parseDuration } from "@tenure/contracts";
import { Account, Stranded, Timeline, Usage, Why } from "@tenure/projections";
import { Status, StorePolicy, status, storePolicy, stranded, timeline, usage, why, whyUnits } from "@tenure/queries";
import { count, idOf, moment, parsed, route, text } from "../route.ts";

const since = moment("The start of the period");

export const FLEET_ROUTES = {
  "/api/status": route({
    summary: "The islands, their claims and the queue",
    projection: "fleet",
    parameters: {},
    answer: Status,
    ask: (context, { at }) => status(context, at),
  }),
  "/api/stranded": route({
    summary: "The claims that hold units for nothing",
    projection: "fleet",
    parameters: { idle: parsed("Count a claim whose units have been idle this long, such as 10m.", parseDuration) },
    answer: Stranded,
    ask: (context, { at, idle }) => stranded(context, at, idle),
  }),
  "/api/why/{id}": route({
    summary: "The story of a claim, a task or an island",
    projection: "fleet",
    parameters: { id: idOf("claim, task or island"), since },
    answer: Why,
    ask: (context, { id, at, since }) => why(context, id, at, since),
  }),
  "/api/why": route({
    summary: "Where every hour of some units went",
    projection: "fleet",
    parameters: {
      units: parsed("Such as 4-7. By default, all.", parseUnits),
      island: text("Only this island."),
      since,
    },
    answer: Account,
    ask: whyUnits,
  }),
  "/api/timeline": route({
    summary: "What each unit did during a period, with the claims and the queue",
    projection: "fleet",
    parameters: { since },
    answer: Timeline,
    ask: timeline,
  }),
  "/api/usage": route({
    summary: "Unit-hours by user, task and island",
    projection: "fleet",
    parameters: { since, limit: count("How many tasks to give, the largest first. By default, all.") },
    answer: Usage,
    ask: usage,
  }),
  "/api/policy": route({
    summary: "The store's rules, and each user's share, limits and decayed use",
    projection: "fleet",
    parameters: {},
    answer: StorePolicy,
    ask: (context, { at }) => storePolicy(context, at),
  }),
};
