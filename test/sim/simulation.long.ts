import { expect, test } from "vitest";
import { MUTANTS } from "./mutants.ts";
import { simulate } from "./simulator.ts";

const FAULTS = [
  ...["crash", "pause", "reboot", "partition", "clock jump", "junk", "KeyRevoked", "staleRead", "restore"],
  ...["lostWrite", "lateWrite", "repeatedWrite", "lostAcknowledgement", "lateAcknowledgement"],
];
const CONSEQUENCES = [
  "ClaimReaped",
  "ClaimStranded",
  "ClaimAbandoned",
  "HostFellSilent",
  "TaskOrphaned",
  "TaskRewound",
  "IslandRecovered",
  "death dated",
];

test("250 seeds keep all six promises, give one true account of their past, and between them meet every kind of fault", async () => {
  const { seeds, failures, counts } = await simulate({ count: 250, processes: 2 });
  expect({ seeds, failures }).toEqual({ seeds: 250, failures: [] });
  expect(Object.keys(counts)).toEqual(expect.arrayContaining([...FAULTS, ...CONSEQUENCES]));
}, 600_000);

const BROKEN =
  "^(Exclusive|No work without a commit|Epochs rise|Cancelled work never starts|The log is the only truth)";

test.each(Object.keys(MUTANTS))(
  "the mutant %s is caught breaking a promise",
  async (mutant) => {
    const { failures } = await simulate({
      mutant,
      count: 1000,
      processes: 1,
      stopAt: BROKEN,
    });
    expect(failures.at(-1)?.message).toMatch(new RegExp(BROKEN));
  },
  600_000,
);
