interface Link<Item> {
  readonly item: Item;
  next: Link<Item> | undefined;
}

/** How far `take` looks for an item that is preferred. */
const LOOK_AHEAD = 256;

/** First in, first out, except that an item may be preferred, or held back until a time, when it joins the end. */
export class Queue<Item> {
  #first: Link<Item> | undefined;
  #last: Link<Item> | undefined;
  /** Soonest last. */
  #held: { readonly item: Item; readonly until: number }[] = [];

  push(item: Item): void {
    const link = { item, next: undefined };
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
  }

  hold(item: Item, until: number): void {
    this.#held.splice(this.#held.findLastIndex((other) => other.until > until) + 1, 0, { item, until });
  }

  /** When `take` will next give an item: Infinity if the queue is empty. */
  get readyAt(): number {
    return this.#first ? -Infinity : (this.#held.at(-1)?.until ?? Infinity);
  }

  take(now: number, isPreferred?: (item: Item) => boolean): Item | undefined {
    for (let due = this.#held.at(-1); due && due.until <= now; due = this.#held.at(-1)) {
      this.#held.pop();
      this.push(due.item);
    }
    const before = isPreferred && this.#linkBefore(isPreferred);
    const link = before ? before.next : this.#first;
    if (before) before.next = link?.next;
    else this.#first = link?.next;
    if (link === this.#last) this.#last = before;
    return link?.item;
  }

  /** Gives nothing if the first item is preferred, or none is. */
  #linkBefore(isPreferred: (item: Item) => boolean): Link<Item> | undefined {
    let before: Link<Item> | undefined;
    for (let link = this.#first, seen = 0; link && seen < LOOK_AHEAD; before = link, link = link.next, seen++)
      if (isPreferred(link.item)) return before;
    return undefined;
  }

  drain(): Item[] {
    const items: Item[] = [];
    for (let item = this.take(Infinity); item !== undefined; item = this.take(Infinity)) items.push(item);
    return items;
  }
}
