import { existsSync } from "node:fs";
import { compileSchema } from "@tenure/evals/scorers";
import { fieldAt, namesIn, type Scorer, type TargetSpec } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import type { LocatedDocument, Path } from "../documents/document.ts";
import { nearest, quote, suggestion } from "../refusals.ts";
import type { SuiteEntry } from "./file.ts";

type Problem = readonly [Path, string];

function* repeatedNames(list: string, items: readonly { readonly name: string }[]): Generator<Problem> {
  const seen = new Set<string>();
  for (const [index, { name }] of items.entries()) {
    if (seen.has(name)) yield [[list, index, "name"], `Two ${list} are named ${quote(name)}. Rename one.`];
    seen.add(name);
  }
}

function* missingFile(path: Path, file: string): Generator<Problem> {
  if (!existsSync(file)) yield [path, `There is no file ${file}. Paths are relative to the suite.`];
}

function* targetProblems(path: Path, target: TargetSpec, { axes = {} }: SuiteEntry): Generator<Problem> {
  if (target.kind === "module") yield* missingFile([...path, "module"], target.path);
  for (const name of namesIn(target.params)) {
    if (fieldAt(axes, name) !== undefined) continue;
    yield [[...path, "params"], `{{${name}}} is not an axis. ${suggestion(name, Object.keys(axes), "The axes are:")}`];
  }
}

async function* scorerProblems(path: Path, scorer: Scorer, suite: SuiteEntry): AsyncGenerator<Problem> {
  if (scorer.type === "not") yield* scorerProblems([...path, "scorer"], scorer.scorer, suite);
  if ("scorers" in scorer) {
    for (const [index, inner] of scorer.scorers.entries())
      yield* scorerProblems([...path, "scorers", index], inner, suite);
  }
  if (scorer.type === "module") yield* missingFile([...path, "path"], scorer.path);
  if (scorer.type === "judge") {
    const judges = (suite.judges ?? []).map(({ name }) => name);
    const advice = suggestion(scorer.judge, judges, "Add it under `judges`, which has:");
    if (!judges.includes(scorer.judge))
      yield [[...path, "judge"], `No judge is named ${quote(scorer.judge)}. ${advice}`];
  }
  if (scorer.type === "json" && scorer.schema) {
    const compiled = await compileSchema(scorer.schema);
    if (E.isLeft(compiled)) yield [[...path, "schema"], `This is not a valid JSON Schema: ${compiled.left}.`];
  }
}

/** A cap for a provider that no target uses is harmless, unless it was meant for one that then has none. */
function* misspeltProviders({ targets, judges = [], concurrency }: SuiteEntry): Generator<Problem> {
  const capped = new Set(Object.keys(concurrency?.providers ?? {}));
  const used = new Set([...targets, ...judges].flatMap(({ provider }) => provider ?? []));
  const uncapped = [...used].filter((provider) => !capped.has(provider));
  for (const name of capped) {
    const meant = used.has(name) ? undefined : nearest(name, uncapped);
    if (meant) yield [["concurrency", "providers", name], `No target has this provider. Did you mean ${quote(meant)}?`];
  }
}

async function* problemsOf(suite: SuiteEntry): AsyncGenerator<Problem> {
  const { evals, targets, judges = [] } = suite;
  yield* repeatedNames("evals", evals);
  yield* repeatedNames("targets", targets);
  yield* repeatedNames("judges", judges);
  for (const [index, target] of targets.entries()) yield* targetProblems(["targets", index], target, suite);
  for (const [index, judge] of judges.entries()) {
    if (judge.kind === "recorded") yield [["judges", index], "A judge needs `api`, `command` or `module`."];
    yield* targetProblems(["judges", index], judge, suite);
  }
  for (const [index, { scorers }] of evals.entries()) {
    for (const [at, scorer] of scorers.entries()) yield* scorerProblems(["evals", index, "scorers", at], scorer, suite);
  }
  yield* misspeltProviders(suite);
}

/** Refuses what is wrong between the parts of a suite, each of which is well formed. */
export async function checkReferences(document: LocatedDocument, suite: SuiteEntry): Promise<void> {
  for await (const [path, message] of problemsOf(suite)) throw document.refusal(path, message);
}
