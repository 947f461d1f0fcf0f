import type { Changes } from "../frame/address.tsx";

const CASE_FILTERS = ["search", "eval", "target", "params", "group", "sample", "outcome", "flag"] as const;

/** Those of the address's parameters that choose cases. */
export const filtersIn = (params: Changes): Changes =>
  Object.fromEntries(CASE_FILTERS.map((name) => [name, params[name]]));

const UNPAGED = { offset: undefined, case: undefined } as const;

/** What makes a link open one of a run's views. */
export const showView = (view: string | undefined, more: Changes = {}): { set: Changes; reveal: string } => ({
  set: { ...UNPAGED, view, ...more },
  reveal: "run",
});

/** What makes a link go to these cases, and no others. */
export const showCases = (filters: Changes): ReturnType<typeof showView> => showView("cases", filtersIn(filters));

/** `baseline` is as `tenure compare` takes it. Without one, the view offers them all. */
export const showComparison = (baseline: string | undefined): ReturnType<typeof showView> =>
  showView("compare", { baseline, candidate: undefined, pair: undefined, direction: undefined, find: undefined });
