import { Count, type Position, type Refusal, type Skipped, type StoredRecord } from "@tenure/contracts";
import { TRUST_STREAM } from "@tenure/trust";
import * as t from "io-ts";

/** A record that is not as it was signed, or that stands after a gap. A forged last record looks the same. */
export const Alteration = t.type({
  position: t.string,
  stream: t.string,
  type: t.string,
  code: t.string,
  message: t.string,
  /** How many other records fail because of it. */
  invalidates: Count,
});
export type Alteration = t.TypeOf<typeof Alteration>;

/** Why a record does not count. `cause` is the position of the altered record, which may be its own. */
export type Verdict = Refusal & { readonly cause?: string };

type Place = Pick<StoredRecord, "position" | "stream" | "type">;

/** Nothing but a change to the record itself gives these. */
const CERTAIN = new Set(["bad-signature", "changed", "changed-content", "missing-content", "missing", "hidden"]);
/** These may also follow from an earlier change. */
const LIKELY = new Set(["malformed", "misplaced", "broken-chain", "broken-append", "repeated"]);
/** An append fails whole, so these may come before the record at fault. */
const OF_APPEND = new Set(["bad-signature", "malformed", "broken-append"]);

/** Tells the altered records that an audit meets from those that only fail because of them. */
export class Alterations {
  private readonly causes = new Map<string, (Place & Refusal)[]>();
  private readonly skipped = new Map<Position, { readonly stream: string; readonly problem: Refusal }>();

  noteProblem(problem: Place & Refusal): void {
    const { stream, code, position } = problem;
    const earlier = this.causes.get(stream) ?? [];
    const isFirst = earlier.length === 0 && !this.causes.has(TRUST_STREAM);
    const isCause = CERTAIN.has(code) || (LIKELY.has(code) && isFirst);
    if (!isCause || earlier.at(-1)?.position === position) return;
    earlier.push(problem);
    this.causes.set(stream, earlier);
  }

  noteSkipped({ stream, records, problem }: Skipped): void {
    for (const { position } of records) this.skipped.set(position, { stream, problem });
  }

  /** Undefined for a record that counts, or that the audit did not come to. */
  verdictOn(stream: string, position: Position): Verdict | undefined {
    const own = this.causes.get(stream) ?? [];
    const altered = own.find((cause) => cause.position === position);
    if (altered) return { code: altered.code, message: altered.message, cause: String(position) };
    const problem = this.skipped.get(position)?.problem;
    if (!problem) return undefined;
    const cause =
      [...(this.causes.get(TRUST_STREAM) ?? []), ...own].findLast((each) => each.position < position) ??
      (OF_APPEND.has(problem.code) ? own[0] : undefined);
    return cause ? { ...problem, cause: String(cause.position) } : problem;
  }

  list(): Alteration[] {
    const counts = new Map<string | undefined, number>();
    for (const [position, { stream }] of this.skipped) {
      const cause = this.verdictOn(stream, position)?.cause;
      if (cause !== String(position)) counts.set(cause, (counts.get(cause) ?? 0) + 1);
    }
    return [...this.causes.values()].flat().map(({ position, stream, type, code, message }) => ({
      position: String(position),
      stream,
      type,
      code,
      message,
      invalidates: counts.get(String(position)) ?? 0,
    }));
  }
}
