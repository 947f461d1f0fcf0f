import { compareText } from "@tenure/contracts";
import * as t from "io-ts";
import { answerOf, hoursOf } from "./as-of.ts";
import type { Charge, HeldState } from "./charges.ts";
import { Share } from "./shares.ts";

/** Units × hours. `hours` is the time held, and is the sum of the next three. */
export const Hours = t.type({
  claims: t.number,
  hours: t.number,
  busyHours: t.number,
  idleHours: t.number,
  strandedHours: t.number,
  /** The part of `strandedHours` in which the holder may still have been alive. */
  uncertainHours: t.number,
});
export type Hours = t.TypeOf<typeof Hours>;

const rowsOf = <Props extends t.Props>(props: Props): t.ReadonlyArrayC<t.TypeC<Props & typeof Hours.props>> =>
  t.readonlyArray(t.type({ ...props, ...Hours.props }));

const fields = {
  from: t.string,
  to: t.string,
  total: Hours,
  users: rowsOf({ user: t.string }),
  /** Claims with no task share one row for each user, whose `task` is empty. */
  tasks: rowsOf({ task: t.string, name: t.string, user: t.string }),
  /** How many rows `tasks` has when they are not limited. */
  taskCount: t.number,
  islands: rowsOf({ island: t.string, kind: t.string }),
  /** As of the period's end, and whatever its start. */
  shares: t.readonlyArray(Share),
};

export const Usage = answerOf(fields);
export type Usage = t.TypeOf<typeof Usage>;

/** Units × milliseconds, of the charges that have one key. */
interface Sum extends Record<HeldState, number> {
  readonly key: string;
  readonly first: Charge;
  claims: number;
}

const NOTHING = { claims: 0, busy: 0, idle: 0, stranded: 0, uncertain: 0 };

function addUp(sums: Iterable<Sum>, keyOf: (charge: Charge) => string): Sum[] {
  const totals = new Map<string, Sum>();
  for (const { first, claims, busy, idle, stranded, uncertain } of sums) {
    const key = keyOf(first);
    const total = totals.get(key);
    if (total) {
      total.claims += claims;
      total.busy += busy;
      total.idle += idle;
      total.stranded += stranded;
      total.uncertain += uncertain;
    } else totals.set(key, { key, first, claims, busy, idle, stranded, uncertain });
  }
  return [...totals.values()];
}

function byClaim(charges: readonly Charge[]): Sum[] {
  const sums = new Map<string, Sum>();
  for (const charge of charges) {
    const sum = sums.get(charge.claim) ?? { ...NOTHING, key: charge.claim, first: charge, claims: 1 };
    for (const [state, from, to, units] of charge.stretches) sum[state] += (to - from) * units;
    sums.set(charge.claim, sum);
  }
  return [...sums.values()];
}

const heldMs = ({ busy, idle, stranded }: typeof NOTHING): number => busy + idle + stranded;

const hoursIn = (sum: typeof NOTHING): Hours => ({
  claims: sum.claims,
  hours: hoursOf(heldMs(sum)),
  busyHours: hoursOf(sum.busy),
  idleHours: hoursOf(sum.idle),
  strandedHours: hoursOf(sum.stranded),
  uncertainHours: hoursOf(sum.uncertain),
});

/** The largest come first. Only the first `mostTasks` tasks get a row. */
export function usageOf(
  charges: readonly Charge[],
  nameOf: (task: string) => string,
  mostTasks?: number,
): Omit<t.TypeOfProps<typeof fields>, "from" | "to" | "shares"> {
  const claims = byClaim(charges);
  const totalsBy = (keyOf: (charge: Charge) => string): Sum[] =>
    addUp(claims, keyOf).sort((a, b) => heldMs(b) - heldMs(a) || compareText(a.key, b.key));
  const [users, tasks] = [totalsBy(({ user }) => user), totalsBy(({ task, user }) => task || ` ${user}`)];
  return {
    total: hoursIn(addUp(users, () => "")[0] ?? NOTHING),
    users: users.map((sum) => ({ user: sum.first.user, ...hoursIn(sum) })),
    tasks: tasks
      .slice(0, mostTasks)
      .map(({ first: { task, user }, ...sum }) => ({ task, name: nameOf(task), user, ...hoursIn(sum) })),
    taskCount: tasks.length,
    islands: totalsBy(({ island }) => island).map(({ first: { island, kind }, ...sum }) => ({
      island,
      kind,
      ...hoursIn(sum),
    })),
  };
}
