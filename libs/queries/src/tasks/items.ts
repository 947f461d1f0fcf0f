import type { ReadModel } from "@tenure/contracts";
import {
  type FoundTask,
  familyOf,
  type Item,
  type ItemRow,
  itemRowOf,
  rewoundItemsOf,
  take,
} from "@tenure/projections";

export interface ItemQuery {
  readonly status?: ItemRow["status"] | "Rewound" | undefined;
  /** The name of a step. */
  readonly step?: string | undefined;
  /** Part of the item's name, its parameters or its task's id, in any letter case. */
  readonly search?: string | undefined;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
}

const wordsOf = ({ item, parameters, task = "" }: Item): string =>
  [item, task, ...Object.entries(parameters).map((pair) => pair.join("="))].join(" ").toLowerCase();

/** A page of a sweep's items: failures first, and those that were rewound last. Only the page's tasks are read. */
export function itemsOfSweep(view: ReadModel, sweep: FoundTask, query: ItemQuery): ItemRow[] {
  const { status, step, offset, limit } = query;
  const search = query.search?.trim().toLowerCase();
  const family = familyOf(view, sweep);
  const isFound = (item: Item): boolean => !search || wordsOf(item).includes(search);
  function* chosen(): Generator<Item> {
    for (const item of family.items) {
      const isOfStep = step === undefined || sweep.task.spec.steps[item.step ?? -1]?.name === step;
      if (isOfStep && item.status === (status ?? item.status) && isFound(item)) yield item;
    }
    if ((status ?? "Rewound") === "Rewound" && step === undefined) yield* rewoundItemsOf(view, family).filter(isFound);
  }
  return take(chosen(), limit, offset).map((item) => itemRowOf(view, sweep.task, item));
}
