import * as t from "io-ts";
import { Id, PositiveCount, Strings } from "./codecs.ts";

/** An Active claim as its holder knows it. A gang has one for each island, in rank order. */
export const Placement = t.type({
  claim: Id,
  island: Id,
  host: Id,
  units: Strings,
  /** Rises with every claim on the island: a fencing token. */
  epoch: PositiveCount,
});
export type Placement = t.TypeOf<typeof Placement>;
