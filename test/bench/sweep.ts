import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execute, newHome } from "./command.ts";
import { type Benchmark, millisecondsOf } from "./figures.ts";

const UNITS = 8;
/** Fewer make a quick trial, in which the command's start counts for more. */
const ITEMS = Number(process.env.SWEEP_ITEMS ?? 1000);

export const benchmark: Benchmark = async function* () {
  const home = newHome();
  await home.tenure("island", "add", "pool", "--units", String(UNITS));
  const forEach = Array.from({ length: ITEMS }, (_, index) => `item${index}`);
  const steps = [{ name: "sweep", forEach, run: "sleep 1", needs: { units: 1 } }];
  writeFileSync(join(home.folder, "sweep.json"), JSON.stringify({ steps }));
  const ours = await millisecondsOf(() => home.tenure("submit", "sweep.json"));
  const theirs = await millisecondsOf(() =>
    execute("sh", ["-c", `yes 1 | head -n ${ITEMS} | xargs -P ${UNITS} -n 1 sleep`]),
  );
  yield {
    work: `A sweep of ${ITEMS.toLocaleString("en-US")} one-second items on ${UNITS} units`,
    unit: "s",
    value: ours / 1000,
    baseline: { name: `\`xargs -P ${UNITS}\``, value: theirs / 1000 },
    goal: { atMost: 1.03 },
  };
};
