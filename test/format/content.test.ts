import { pulseAggregate } from "@tenure/claims";
import { ContentType, Id } from "@tenure/contracts";
import { wholeLog } from "@tenure/projections";
import { expect, test } from "vitest";

// Whatever is listed here outlasts `tenure erase`. If a new field can hold what a person or a model wrote, mark it with
// `content` and leave it out.

const PROCESS = ["boot", "pidNamespace", "user", "started"];
const FOLDER = ["host", "boot", "inode"];
const UNITS = ["units.uuid", "units.device", "units.sliceOf", "units.withdrawn"];
const NEEDS = ["tags", "anyTags", "tagGroups", "region", "resident", "anyResident", "prefer", "exceptHosts"];
const under = (path, names) => names.map((name) => `${path}.${name}`);

const CASES = [
  ...under("cases", ["sample", "tags", "group", "scores.scorer", "scores.metrics"]),
  ...["cases", "cases.turns", "cases.judgements"].map((path) => `${path}.reply.finishReason`),
  "spentOn",
];

const KEPT = {
  StoreFounded: ["name"],
  StoreRecovered: ["reason", "holes.stream", "lost.stream", "lost.hash"],
  KeyEnrolled: ["key", "name", "account"],
  KeyRevoked: ["key", "reason"],
  PolicySet: ["user"],
  Pulsed: ["claims", ...under("process", PROCESS)],

  HostAnnounced: under("capabilities", [
    ...["tags", "problem", "region", "address", "admits", "allowedGpus"],
    ...under("worker", PROCESS),
  ]),
  HostFellSilent: ["evidence"],
  IslandMeasured: ["resident", ...under("units", ["unit", "foreign.user", "foreign.name", "lockedBy", "why"])],
  IslandAnnounced: ["tags", "model", ...UNITS],
  IslandDrained: ["reason"],
  IslandReset: ["hostKey", "drained", ...under("inventory", ["tags", "model", ...UNITS])],

  ClaimReserved: ["units", "onBehalfOf", ...under("holder", PROCESS)],
  ClaimAbandoned: ["reason"],
  ClaimOccupied: ["occupant.cgroup", "occupant.grant.gpus", ...under("occupant.process", PROCESS)],
  ClaimVacated: ["gone"],
  ClaimReleased: ["gone", "reason"],
  ClaimReaped: ["gone", "evidence"],
  ClaimRevoked: ["reason"],
  ClaimFoundIdle: ["warning"],
  ClaimStranded: ["why", "survivors.user", "survivors.name"],
  ClaimVouched: ["evidence"],

  // A shell is stored only inside `sealed`, which is content.
  JobOrdered: ["members.units", "workerKey", "cwd", "relay.publicKey", "shell.variables", ...under("folder", FOLDER)],
  JobTaken: ["publicKey", ...under("worker", PROCESS)],
  JobEnded: ["end.signal"],

  TaskSubmitted: [
    ...["cwd", "onBehalfOf.key", "onBehalfOf.name"],
    ...under("folder", FOLDER),
    ...under("steps.needs", NEEDS),
    ...under("steps.fanOut.each.needs", NEEDS),
  ],
  TaskOwned: under("owner", PROCESS),
  TaskOrphaned: ["evidence"],
  OwnerFellSilent: ["evidence"],
  StepWaiting: ["reason", "allowedGpus"],
  StepStarted: ["placements.units"],
  StepRequeued: ["reason"],
  OutputWritten: ["attempt"],

  RunPlanned: [
    ...["pacing.concurrency.providers", "filter.samples", "filter.tags", "source.folder", "stopping.baseline"],
    ...under("evals", ["name", "targets", "benchmark", "version"]),
  ],
  RunStarted: ["pacing.concurrency.providers", "reuse"],
  ResponsesRecorded: CASES,
  CasesSettled: CASES,
  // Only at level 1, where nothing can be erased.
  PartWritten: ["text"],
  AttemptFailed: ["provider"],
  LimitChanged: ["provider"],
  ReplicaChanged: ["host", "island", "units"],
  TargetStopped: ["target"],
  RunEnded: ["stoppedEarly.baseline", "stoppedEarly.comparisons.target"],
};

/** A mark inside a dictionary, a tuple or a recursive codec would have no effect, so those count as unmarked. */
function unmarkedText(codec, path = []) {
  if (codec instanceof ContentType || codec === Id) return [];
  switch (codec._tag) {
    case "NumberType":
    case "BooleanType":
    case "NullType":
    case "LiteralType":
    case "KeyofType":
      return [];
    case "InterfaceType":
    case "PartialType":
      return Object.entries(codec.props).flatMap(([key, field]) => unmarkedText(field, [...path, key]));
    case "UnionType":
    case "IntersectionType":
      return codec.types.flatMap((member) => unmarkedText(member, path));
    case "ArrayType":
    case "ReadonlyArrayType":
    case "RefinementType":
    case "ExactType":
      return unmarkedText(codec.type, path);
    case "TupleType":
      return codec.types.every(({ _tag }) => _tag === "NumberType") ? [] : [path.join(".")];
    default:
      return [path.join(".")];
  }
}

test("every field that can hold text is either content, or known to outlast an erasure", () => {
  const found = [...wholeLog.aggregates, pulseAggregate]
    .flatMap(({ events }) => Object.entries(events))
    .flatMap(([type, codec]) => unmarkedText(codec, [type]));
  const allowed = Object.entries(KEPT).flatMap(([type, paths]) => under(type, paths));
  expect({
    unmarked: [...new Set(found)].filter((path) => !allowed.includes(path)),
    stale: allowed.filter((path) => !found.includes(path)),
  }).toEqual({ unmarked: [], stale: [] });
});
