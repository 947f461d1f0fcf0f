interface Link<Item> {
  readonly item: Item;
  next: Link<Item> | undefined;
}

/** First in, first out, except that an item may be held back until a time, when it joins the end. */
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

  take(now: number): Item | undefined {
    for (let due = this.#held.at(-1); due && due.until <= now; due = this.#held.at(-1)) {
      this.#held.pop();
      this.push(due.item);
    }
    const link = this.#first;
    this.#first = link?.next;
    if (!this.#first) this.#last = undefined;
    return link?.item;
  }

  drain(): Item[] {
    const items: Item[] = [];
    for (let item = this.take(Infinity); item !== undefined; item = this.take(Infinity)) items.push(item);
    return items;
  }
}
