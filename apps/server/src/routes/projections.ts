import { oneOf, printable } from "@tenure/contracts";
import { within } from "@tenure/host";
import type { OwnProjection } from "@tenure/queries";
import * as t from "io-ts";
import { HttpError } from "../failures.ts";
import { required, route, text } from "../route.ts";

/** How long a request waits for a projection that is being built. */
const TIMEOUT_MS = 5000;

const placed = { name: t.string, version: t.union([t.number, t.string]), position: t.string };

const Standing = t.type({
  ...placed,
  status: oneOf("current", "behind", "failed"),
  error: t.union([t.string, t.null]),
});

function standingOf({ fold, position, failure }: OwnProjection, end: number): t.TypeOf<typeof Standing> {
  const status = failure ? "failed" : position < end ? "behind" : "current";
  return {
    name: fold.name,
    version: fold.version,
    position: String(position),
    status,
    error: failure?.message ?? null,
  };
}

export const PROJECTION_ROUTES = {
  "/api/projections": route({
    summary: "The projections that were given with --projection, and whether each is up to date",
    parameters: {},
    answer: t.readonlyArray(Standing),
    isOfNow: true,
    ask: async ({ own, state }) => own.map((each) => standingOf(each, state.position)),
  }),
  "/api/projections/{id}": route({
    summary: "The state of one of them",
    parameters: { id: required(text("The projection's name.")) },
    answer: t.type({ ...placed, state: t.unknown }),
    async ask({ own, clock }, { id, at }) {
      const projection = own.find(({ fold }) => fold.name === id);
      if (!projection)
        throw new HttpError(404, `This copy has no projection "${printable(id)}". Add it with --projection.`);
      // Only this wait is cut short. Work that was given up would go on, and be begun again by each retry.
      if (!(await within(clock, TIMEOUT_MS, Promise.allSettled([projection.catchUp()]))))
        throw new HttpError(503, `"${id}" has read up to ${projection.position}. Ask again soon.`);
      const answer = await projection.answer(at);
      return { name: id, version: projection.fold.version, position: String(answer.position), state: answer.state };
    },
  }),
};
