import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { readSamples } from "./index.ts";

export const folder = mkdtempSync(join(tmpdir(), "tenure-formats-"));
afterAll(() => rmSync(folder, { recursive: true }));

export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export async function samplesIn(dataset) {
  const samples = [];
  for await (const sample of readSamples(dataset)) samples.push(sample);
  return samples;
}

/** The message of the input error that a promise rejects with, without the temporary folder. */
export async function refusalOf(promise) {
  const error = await promise.catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "TenureError", kind: "input" });
  return error.message.replaceAll(`${folder}/`, "");
}
