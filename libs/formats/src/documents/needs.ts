import { type Needs, Policy } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import {
  Duration,
  defined,
  Flag,
  listOf,
  Memory,
  mapping,
  Name,
  Positive,
  type Reader,
  refine,
  Share,
  someOf,
  word,
} from "./readers.ts";

const Names = listOf(Name);

/** `needs`, in a suite or a workflow. */
export const NeedsFile: Reader<Needs> = refine(
  mapping(
    {},
    {
      gpus: Positive,
      units: Positive,
      islands: Positive,
      wholeIsland: Flag,
      tags: Names,
      anyTags: Names,
      tagGroups: listOf(someOf(Name)),
      region: Name,
      minMemory: Memory,
      maxLoad: Share,
      maxLatency: Duration,
      resident: Names,
      anyResident: Names,
      prefer: Names,
      policy: word(...(Object.keys(Policy.keys) as Policy[])),
      reserveFor: Duration,
    },
  ),
  ({ minMemory, maxLatency, reserveFor, ...same }) =>
    same.gpus !== undefined && same.units !== undefined
      ? E.left("Give `gpus` or `units`, not both.")
      : E.right(defined({ ...same, minMemoryMiB: minMemory, maxLatencyMs: maxLatency, reserveForMs: reserveFor })),
);
