// Counts each user's claims. Serve it with: tenure serve --projection claims-by-user.mjs
//
// An event's `user` is its signer. A worker signs the claims of a detached job, so the user comes from the job's task.
export default {
  version: 1,
  initial: { submitters: new Map(), reservers: new Map(), claims: new Map() },

  evolve(state, { type, stream, user, data }) {
    const { submitters, reservers, claims } = state;
    if (type === "TaskSubmitted") submitters.set(stream, data.onBehalfOf?.name ?? user);
    if (type === "ClaimReserved") reservers.set(data.claim, submitters.get(`task-${data.task}`) ?? user);
    if (type === "ClaimCommitted") {
      const owner = reservers.get(data.claim);
      claims.set(owner, (claims.get(owner) ?? 0) + 1);
    }
    if (type === "ClaimCommitted" || type === "ClaimAbandoned") reservers.delete(data.claim);
    return state;
  },

  answer: ({ claims }) => claims,
};
