import type { AppendCheck, Position } from "@tenure/contracts";
import { KeyedMutex, type LogReader, sizeWithContent, type View } from "@tenure/log";
import { journalProjection } from "@tenure/projections";
import { taskAggregate } from "@tenure/workflow";

/** Enough for a few pages. */
const FEWEST_APPENDS = 200;
const MOST_APPENDS = 2000;
const MOST_BYTES = 8_000_000;

/** The checks of all records after `from`, up to `through`. */
export interface Tail {
  readonly from: Position;
  readonly through: Position;
  readonly checks: readonly AppendCheck[];
}

const bytesOf = ({ records }: AppendCheck): number => records.reduce((sum, record) => sum + sizeWithContent(record), 0);

const erases = (check: AppendCheck): boolean =>
  check.kind === "accepted" && check.events.some(({ type }) => type === taskAggregate.content?.erasedBy);

/** Follows the whole log and keeps its end in memory, so that the latest page needs no fold from a snapshot. */
export class JournalTail {
  private view: View | undefined;
  private from: Position = 0;
  private checks: AppendCheck[] = [];
  private bytes = 0;
  private isFull = false;
  private readonly turns = new KeyedMutex();

  constructor(private readonly log: LogReader) {}

  get position(): Position {
    return this.view?.position ?? 0;
  }

  catchUp(): Promise<Position> {
    return this.turns.take("", async () => {
      const isFirst = this.view === undefined;
      await this.advance();
      if (isFirst && (await this.isLong())) await this.fill();
      return this.position;
    });
  }

  read(): Promise<Tail> {
    return this.turns.take("", async () => {
      await this.advance();
      await this.fill();
      return { from: this.from, through: this.position, checks: [...this.checks] };
    });
  }

  /** A log with only one snapshot is quick to fold again, so that can wait until a page is asked for. */
  private async isLong(): Promise<boolean> {
    return this.from > 0 && (await this.log.snapshot(journalProjection, { position: this.from - 1 })).position > 0;
  }

  private async fill(): Promise<void> {
    while (this.from > 0 && !this.isFull && this.checks.length < FEWEST_APPENDS) {
      await this.startFrom(this.from - 1);
      await this.advance();
    }
  }

  private async advance(): Promise<void> {
    const view = this.view ?? (await this.startFrom());
    await view.catchUp();
    view.save();
  }

  private async startFrom(position?: Position): Promise<View> {
    const view = await this.log.snapshot(journalProjection, position === undefined ? undefined : { position });
    view.listen((check) => this.take(check));
    [this.view, this.from, this.checks, this.bytes, this.isFull] = [view, view.position, [], 0, false];
    return view;
  }

  private take(check: AppendCheck): void {
    this.checks.push(check);
    this.bytes += bytesOf(check);
    // What came before an erasure may hold the content that it erases.
    const most = erases(check) ? 1 : MOST_APPENDS;
    while (this.checks.length > most || this.bytes > MOST_BYTES) {
      const oldest = this.checks.shift() as AppendCheck;
      this.bytes -= bytesOf(oldest);
      this.from = Math.max(this.from, oldest.records.at(-1)?.position ?? 0);
      this.isFull = true;
    }
  }
}
