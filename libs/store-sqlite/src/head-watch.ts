import type { Connection } from "./connection.ts";

export class StoreWentBack extends Error {}

interface Head {
  readonly position: number;
  readonly id: string;
}

/** SQLite's backup API replaces the rows under an open connection, and says nothing. This notices. */
export class HeadWatch {
  private known: Head | undefined;
  private hasGoneBack = false;

  constructor(private readonly db: Connection) {}

  /** Where the log ended when it was last checked or written. */
  get position(): number {
    return this.known?.position ?? 0;
  }

  /** Gives where the log ends. Throws `StoreWentBack` from the moment that it no longer continues from where it did. */
  check(): number {
    const head: Head | undefined = this.db.sql("SELECT position, id FROM events ORDER BY position DESC LIMIT 1").get();
    this.hasGoneBack ||= this.known !== undefined && head?.id !== this.known.id && !this.continues(this.known);
    if (this.hasGoneBack) throw new StoreWentBack();
    this.known = head;
    return this.position;
  }

  /** Takes the last record of a commit that began with a `check`. */
  moveTo({ position, id }: Head): void {
    this.known = { position, id };
  }

  /** A row that was erased has later ones, and no other in its place. */
  private continues({ position, id }: Head): boolean {
    const next = this.db
      .sql("SELECT position, id FROM events WHERE position >= ? ORDER BY position LIMIT 1")
      .get(position);
    return next !== undefined && (next.position > position || next.id === id);
  }
}
