import { Comparison, isRegression, Summary } from "@tenure/evals/results";
import { CASE_FLAGS, DIRECTIONS } from "@tenure/evals/scoresheet";
import { ProviderHistory, ReplicaHistory } from "@tenure/projections";
import {
  CasePage,
  ChangePage,
  casePage,
  changePage,
  comparePair,
  findRun,
  listRuns,
  pairRuns,
  providerHistories,
  RunListing,
  replicaHistories,
  summaryFrom,
} from "@tenure/queries";
import * as t from "io-ts";
import { choice, count, idOf, pageSize, required, route, text } from "../route.ts";

const id = idOf("run");
const offset = count("How many to pass over.");
const sides = { baseline: required(text("RUN or RUN:TARGET.")), candidate: required(text("RUN or RUN:TARGET.")) };

export const RUN_ROUTES = {
  "/api/runs": route({
    summary: "The runs, latest first",
    projection: "runs",
    parameters: { offset, limit: count("How many to give. By default, all.") },
    answer: t.readonlyArray(RunListing),
    ask: async (context, { at, offset = 0, limit = Number.POSITIVE_INFINITY }) =>
      (await listRuns(context, at, offset + limit)).slice(offset),
  }),
  "/api/runs/{id}": route({
    summary: "A run's totals and scores, as `tenure report --format json` prints them",
    projection: "runs",
    parameters: { id },
    answer: Summary,
    ask: async (context, { id, at }) => summaryFrom(await findRun(context, id, at)),
  }),
  "/api/runs/{id}/providers": route({
    summary: "Each provider's limit and refusals during a run",
    projection: "runs",
    parameters: { id },
    answer: t.readonlyArray(ProviderHistory),
    ask: (context, { id, at }) => providerHistories(context, id, at),
  }),
  "/api/runs/{id}/replicas": route({
    summary: "The servers that a run has started for each of its targets",
    projection: "runs",
    parameters: { id },
    answer: t.readonlyArray(ReplicaHistory),
    ask: (context, { id, at }) => replicaHistories(context, id, at),
  }),
  "/api/runs/{id}/cases": route({
    summary: "A page of a run's settled cases, with their prompts and responses",
    projection: "runs",
    parameters: {
      id,
      from: count("The number of the first case to look at. Each page gives that of the next."),
      offset,
      limit: pageSize,
      eval: text("Only this eval."),
      target: text("Only this target."),
      sample: text("Only this sample."),
      params: text("Only these axis values, sorted by axis, as in: shots=5, style=terse"),
      group: text("Only this value of the eval's groupBy."),
      flag: choice("Only the cases that were so.", CASE_FLAGS),
      outcome: choice("Only this outcome.", ["passed", "failed", "errored", "skipped"]),
      search: text("Only cases that hold this in any text, such as a prompt, response or reason, in any letter case."),
      searchMs: count("For how long to search. If it is not done by then, the answer has `searched`: ask again."),
      preview: count("Cuts each text to about this many characters, or 200: its start, or the part around the match."),
    },
    answer: CasePage,
    ask: (context, { id, at, ...query }) => casePage(context, id, query, at),
  }),
  "/api/compare": route({
    summary: "Paired differences between two runs or targets",
    projection: "runs",
    parameters: { ...sides, flips: count("The most samples to list in each `flipped`. By default, all.") },
    answer: t.type({ regression: t.boolean, comparisons: t.readonlyArray(Comparison) }),
    async ask(context, { baseline, candidate, flips, at }) {
      const comparisons = (await pairRuns(context, baseline, candidate, at)).map((each) => comparePair(each, flips));
      return { regression: comparisons.some(isRegression), comparisons };
    },
  }),
  "/api/compare/samples": route({
    summary: "A page of the samples that got worse or better, with both sides' cases",
    projection: "runs",
    parameters: {
      ...sides,
      pair: count("Which of the comparisons in /api/compare, from 0. By default, the first."),
      direction: choice("By default, worse.", DIRECTIONS),
      offset,
      limit: count("How many to give. By default 10.", 100, 1),
    },
    answer: ChangePage,
    ask: (context, { at, pair = 0, direction = "worse", offset = 0, limit = 10, ...sides }) =>
      changePage(context, { ...sides, pair, direction, offset, limit }, at),
  }),
};
