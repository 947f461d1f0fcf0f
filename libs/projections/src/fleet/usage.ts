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

/** Units × milliseconds, of some charges that are alike in one way. */
interface Sum extends Record<HeldState, number> {
  readonly key: string;
  readonly like: Charge;
  claims: number;
}

type Amounts = Omit<Sum, "key" | "like">;

const heldMs = ({ busy, idle, stranded }: Amounts): number => busy + idle + stranded;

const hoursIn = (sum: Amounts): Hours => ({
  claims: sum.claims,
  hours: hoursOf(heldMs(sum)),
  busyHours: hoursOf(sum.busy),
  idleHours: hoursOf(sum.idle),
  strandedHours: hoursOf(sum.stranded),
  uncertainHours: hoursOf(sum.uncertain),
});

/** Sums by one key. It goes on from `base`, which it leaves as it is. */
class Sums {
  private readonly own = new Map<string, Sum>();

  constructor(private readonly base?: Sums) {}

  add(key: string, charge: Charge, claims: number): void {
    let sum = this.own.get(key);
    if (!sum) {
      const before = this.base?.own.get(key);
      sum = before ? { ...before } : { key, like: charge, claims: 0, busy: 0, idle: 0, stranded: 0, uncertain: 0 };
      this.own.set(key, sum);
    }
    sum.claims += claims;
    for (const stretch of charge.stretches) sum[stretch[0]] += (stretch[2] - stretch[1]) * stretch[3];
  }

  /** The largest `most`, in order, and how many there are. */
  largest(most = Number.POSITIVE_INFINITY): { sums: Sum[]; count: number } {
    const all = [...this.own.values()];
    this.base?.own.forEach((sum, key) => void (this.own.has(key) || all.push(sum)));
    const least = new Float64Array(all.map(heldMs)).sort()[all.length - most] ?? 0;
    const sums = all
      .filter((sum) => heldMs(sum) >= least)
      .sort((a, b) => heldMs(b) - heldMs(a) || compareText(a.key, b.key));
    return { sums: sums.slice(0, most), count: all.length };
  }
}

/** Adds up charges. Two that differ only in their last minutes can share the long part before, as their `base`. */
export class Tally {
  private readonly claims = new Set<string>();
  private readonly total: Sums;
  private readonly users: Sums;
  private readonly tasks: Sums;
  private readonly islands: Sums;

  constructor(charges: readonly Charge[], base?: Tally) {
    this.total = new Sums(base?.total);
    this.users = new Sums(base?.users);
    this.tasks = new Sums(base?.tasks);
    this.islands = new Sums(base?.islands);
    for (const charge of charges) {
      const claims = this.claims.has(charge.claim) || base?.claims.has(charge.claim) ? 0 : 1;
      this.claims.add(charge.claim);
      this.total.add("", charge, claims);
      this.users.add(charge.user, charge, claims);
      this.tasks.add(charge.task || ` ${charge.user}`, charge, claims);
      this.islands.add(charge.island, charge, claims);
    }
  }

  /** The largest come first. Only `mostTasks` tasks get a row. */
  rows(
    nameOf: (task: string) => string,
    mostTasks?: number,
  ): Omit<t.TypeOfProps<typeof fields>, "from" | "to" | "shares"> {
    const [total = { claims: 0, busy: 0, idle: 0, stranded: 0, uncertain: 0 }] = this.total.largest().sums;
    const tasks = this.tasks.largest(mostTasks);
    return {
      total: hoursIn(total),
      users: this.users.largest().sums.map((sum) => ({ user: sum.like.user, ...hoursIn(sum) })),
      tasks: tasks.sums.map(({ like: { task, user }, ...sum }) => ({
        task,
        name: nameOf(task),
        user,
        ...hoursIn(sum),
      })),
      taskCount: tasks.count,
      islands: this.islands
        .largest()
        .sums.map(({ like: { island, kind }, ...sum }) => ({ island, kind, ...hoursIn(sum) })),
    };
  }
}
