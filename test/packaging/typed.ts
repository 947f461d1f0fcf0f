// Compiled against the installed package. The expected errors show that its types are real, and have not decayed.
// @boundaries-ignore It is installed only where this is compiled.
import { open, type Status } from "tenure";

const tenure = await open();
const epoch: number = await tenure.withClaim({ gpus: 2, minMemory: "40G" }, (claim) => claim.epoch);
const status: Status = await tenure.status({ at: "2h" });
export const isOurs = status.islands.some(({ claims }) => claims.some((claim) => claim.epoch === epoch));

// @ts-expect-error A count is a number.
await tenure.withClaim({ gpus: "two" }, () => {});
// @ts-expect-error A position is text.
export const position: number = status.position;
