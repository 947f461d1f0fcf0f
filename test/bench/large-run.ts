import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Home, newHome } from "./command.ts";
import { openDirectWriter } from "./direct-writer.ts";

/** Each target passes this many samples in a hundred. */
export const SKILLS = { current: 80, candidate: 83, small: 55, tuned: 78 };
const CASES_PER_EVENT = 64;

const SUITE = {
  name: "arithmetic",
  evals: [
    { name: "sums", samples: [{ question: "1 + 1", expected: "2" }], prompt: "{{question}}", scorers: ["number"] },
  ],
  targets: Object.keys(SKILLS).map((name) => ({ name, recorded: { field: "expected" } })),
};

/** The events of a real run of one sample, under a new id. */
async function patternOfRun(id: string) {
  const home = newHome();
  writeFileSync(join(home.folder, "suite.json"), JSON.stringify(SUITE));
  const { run } = JSON.parse(await home.tenure("eval", "suite.json", "--json"));
  const lines = (await home.tenure("history", "last", "--json")).replaceAll(run, id).trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

function recordOf(place: number, [target, skill]: [string, number], number: number) {
  const isRight = (Math.imul(place ^ skill, 2654435761) >>> 8) % 100 < skill;
  const [answer, outcome] = isRight ? [place + 7, "passed"] : [place + 8, "failed"];
  const reason = isRight ? undefined : `Expected ${place + 7}, and the answer is ${answer}.`;
  const usage = { inputTokens: 12, outputTokens: 16 };
  return {
    ...{ case: number, key: `sums/${place + 1}@${target}`, sample: String(place + 1), attempts: 1, outcome },
    prompt: [{ role: "user", content: `What is ${place} + 7?` }],
    expected: String(place + 7),
    reply: {
      text: `Start from ${place} and count on by seven. That gives ${answer}.`,
      latencyMs: 200 + (place % 700),
      usage,
    },
    scores: [{ scorer: "number", outcome, value: Number(isRight), reason }],
  };
}

/** Adds a finished run of four targets to a store that is being written, and gives its id. */
export async function appendRun(writer: Awaited<ReturnType<typeof openDirectWriter>>, cases: number): Promise<string> {
  const [id, targets] = [randomUUID(), Object.entries(SKILLS)];
  const [samples, perEvent] = [cases / targets.length, CASES_PER_EVENT / targets.length];
  for (const { stream, type, data } of await patternOfRun(id)) {
    if (type === "CasesSettled" || type === "ResponsesRecorded") continue;
    if (type === "RunPlanned") data.evals[0].samples = samples;
    for (let first = 0; type === "RunEnded" && first < samples; first += perEvent) {
      const places = Array.from({ length: Math.min(perEvent, samples - first) }, (_, n) => first + n);
      const records = places.flatMap((place) => targets.map((each, n) => recordOf(place, each, n * samples + place)));
      writer.append(writer.owner, stream, [
        "CasesSettled",
        { term: 1, spentUsd: 0, dearestCallUsd: 0, cases: records },
      ]);
      if (first % (50 * perEvent) === 0) await writer.flush();
    }
    writer.append(writer.owner, stream, [type, data]);
  }
  return id;
}

/** Founds a store that holds one such run. */
export async function writeRun(home: Home, cases: number): Promise<string> {
  const writer = await openDirectWriter(home, Date.now());
  writer.append(writer.owner, "trust", ["StoreFounded", { name: "vision", open: true }], ["LevelRaised", { to: 2 }]);
  const id = await appendRun(writer, cases);
  await writer.close();
  return id;
}
