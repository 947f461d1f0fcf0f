import { plural, TenureError } from "@tenure/contracts";
import type { StudyEval, StudySample } from "@tenure/evals/calls";
import type * as t from "io-ts";
import { type ListedEval, Listing, SamplePage } from "./protocol.ts";

/** Per eval. It also ends a listing that would never end. */
const MOST_SAMPLES = 1_000_000;

/** Rejects with a `TenureError`. */
export type Ask = <A>(method: string, params: object, codec: t.Decoder<unknown, A>) => Promise<A>;

function refuseRepeats(names: readonly string[], what: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name))
      throw new TenureError("input", `The study lists ${what} "${name}" twice. Give each its own name.`);
    seen.add(name);
  }
}

async function allSamples(listed: ListedEval, ask: Ask): Promise<StudySample[]> {
  const samples: StudySample[] = [];
  const cursors = new Set<string>();
  for (let page: SamplePage = listed; ; ) {
    for (const { id, tags } of page.samples) samples.push({ id, tags: tags ?? [] });
    if (Math.max(samples.length, cursors.size) > MOST_SAMPLES) {
      throw new TenureError("input", `${listed.name} has more than ${plural(MOST_SAMPLES, "sample")}. Split the eval.`);
    }
    const cursor = page.next_cursor;
    if (!cursor) return samples;
    if (cursors.has(cursor)) {
      throw new TenureError(
        "input",
        `The study gave the cursor "${cursor}" twice for ${listed.name}. Leave next_cursor out of the last page.`,
      );
    }
    cursors.add(cursor);
    page = await ask("list_samples", { eval: listed.name, cursor }, SamplePage);
  }
}

async function readEval(listed: ListedEval, ask: Ask): Promise<StudyEval> {
  const { name, targets, axes, trials, seed } = listed;
  const samples = await allSamples(listed, ask);
  refuseRepeats(
    samples.map(({ id }) => id),
    `${name}'s sample`,
  );
  refuseRepeats(
    targets.map(({ label }) => label),
    `${name}'s target`,
  );
  return {
    name,
    samples,
    targets: targets.map(({ label, available, provider }) => ({
      name: label,
      available: available ?? true,
      ...(provider && { provider }),
    })),
    axes: Object.fromEntries(
      (axes ?? []).flatMap((axis) => (axis.values.length > 0 ? [[axis.name, [...new Set(axis.values)]]] : [])),
    ),
    trials: trials || 1,
    ...(typeof seed === "number" && { seed }),
  };
}

/** Every eval of a study, with all pages of its samples. */
export async function readCatalogue(ask: Ask): Promise<StudyEval[]> {
  const { evals } = await ask("list", {}, Listing);
  refuseRepeats(
    evals.map(({ name }) => name),
    "the eval",
  );
  const catalogue: StudyEval[] = [];
  for (const listed of evals) catalogue.push(await readEval(listed, ask));
  return catalogue;
}
