import { asText, type Dataset, type Fields, fieldAt, type Sample } from "@tenure/evals/suite";
import { refusal } from "../refusals.ts";
import { fileRows, hashOf } from "./files.ts";

export type Roles = Pick<Dataset, "id" | "expected" | "tags">;

function tagsOf(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  const tags = Array.isArray(value) ? value.map(asText) : asText(value).split(/[,;|]/);
  return tags.map((tag) => tag.trim()).filter((tag) => tag !== "");
}

export const sampleOf = (fields: Fields, index: number, roles: Roles): Sample => ({
  id: asText(fieldAt(fields, roles.id ?? "id") ?? "").trim() || String(index + 1),
  index,
  fields,
  expected: fieldAt(fields, roles.expected ?? "expected"),
  tags: tagsOf(fieldAt(fields, roles.tags ?? "tags")),
});

/** Rejects, naming the file, unless it is still byte for byte what the run pinned. */
export async function verifyDataset(dataset: Dataset): Promise<void> {
  if (dataset.kind === "inline" || (await hashOf(dataset.path)) === dataset.hash) return;
  throw refusal(
    dataset.path,
    undefined,
    "This dataset has changed since the run began. Put it back, or start a new run.",
  );
}

/** Verifies a dataset, then walks it at the caller's pace. A walk left early must be ended, which closes its file. */
export async function* readSamples(dataset: Dataset): AsyncGenerator<Sample> {
  await verifyDataset(dataset);
  const batches = dataset.kind === "file" ? fileRows(dataset) : [dataset.rows.map((fields) => ({ fields }))];
  let index = 0;
  for await (const rows of batches) for (const { fields } of rows) yield sampleOf(fields, index++, dataset);
}
