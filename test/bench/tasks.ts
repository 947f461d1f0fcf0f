import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, costOf, type Home, newHome } from "./command.ts";
import { type Benchmark, type Figure, medianTimes } from "./figures.ts";
import { LARGE, type Size, SUITE, writeHistory } from "./large-store.ts";

const ROUNDS = 5;

/** A command that must fail fails with 1. */
const failing = (running: Promise<unknown>): Promise<unknown> =>
  running.catch((error) => (error.code === 1 ? undefined : Promise.reject(error)));

/** Adds what the commands need, and picks a command that was done by the moment in `flags`. */
async function prepared(home: Home, ...flags: string[]) {
  const { folder, tenure } = home;
  const done = JSON.parse(await tenure("tasks", "--json", "--state", "done", "--limit", "500", ...flags));
  writeFileSync(join(folder, "suite.json"), JSON.stringify(SUITE));
  for (const name of ["true", "false"]) {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ name, steps: [{ name: "a", run: [name] }] }));
  }
  await tenure("island", "add", "pool", "--units", "8", "--tag", "here");
  await failing(tenure("submit", "false.json"));
  await tenure("submit", "true.json");
  await tenure("eval", "suite.json");
  return { ...home, old: done.find(({ kind }) => kind === "command").task.slice(0, 8) };
}

type Store = Awaited<ReturnType<typeof prepared>>;

/** `OLD` stands for a prefix of the old task's id. */
const COMMANDS = [
  "status",
  "policy",
  "stranded",
  "tasks",
  "tasks --state failed",
  "tasks last",
  "tasks OLD",
  "tasks true",
  "logs OLD",
  "wait OLD",
  "history OLD",
  "why OLD",
  "runs",
  "report last",
  "usage",
  "why",
  "run --tag here -- true",
  "submit true.json",
  "eval suite.json",
];

const SEQUENCES: Record<string, (store: Store) => Promise<unknown>> = {
  "`retry`, which fails again": ({ tenure }) => failing(tenure("retry", "false")),
  "`run --detach`, and then `cancel`": async ({ tenure }) => {
    await tenure("run", "--detach", "--tag", "here", "--", "sleep", "60");
    await tenure("cancel", "last");
  },
};

async function* everydayCommands(long: Home, size: Size): AsyncGenerator<Figure | string> {
  const short = newHome();
  await writeHistory(short, { ...size, tasks: 20, days: 0.1 });
  for (const [command, builds] of [
    ["status", "its snapshots"],
    ["usage", "a month's ledger"],
  ]) {
    yield `The first \`${command}\` built ${builds} in ${(await costOf(long, COMMAND, command)).seconds.toFixed(1)} s.`;
  }
  const stores = [await prepared(long, "--at", `${size.days / 2}d`), await prepared(short)];
  const typed = COMMANDS.map((line) => [
    `\`${line}\``,
    ({ tenure, old }: Store) => tenure(...line.replace("OLD", old).split(" ")),
  ]);
  for (const [work, run] of [...typed, ...Object.entries(SEQUENCES)]) {
    const [value, alone] = await medianTimes(ROUNDS, ...stores.map((store) => () => run(store)));
    yield { work, unit: "ms", value, baseline: { name: "on a new store", value: alone }, goal: { atMost: 1.5 } };
  }
}

const after = (size: Size): Benchmark =>
  async function* () {
    const long = newHome();
    await writeHistory(long, size);
    yield* everydayCommands(long, size);
  };

/** 100,000 finished tasks of a year on 64 GPUs. */
export const benchmark = after({ ...LARGE, hosts: 8, days: 365, waiting: 0 });

/** As many in three months on 512 GPUs, which are all held, with a queue. The new store's fleet is as busy. */
export const busy = after(LARGE);
