import { verifyLog, verifyTask } from "@tenure/archive";
import type { Position } from "@tenure/contracts";
import type { Alteration, Verdict } from "@tenure/projections";
import type { ReadContext } from "@tenure/queries";
import { Audit, type DatedReport, type Findings } from "./audit.ts";

const MOST_TASKS = 64;

/**
 * Snapshots hide a record that was altered after they were saved, so only an audit finds it. One of a long log takes
 * minutes. So a task that is asked about also has its own few records audited, which takes no time.
 */
export class Verifier {
  private readonly whole: Audit;
  private readonly tasks = new Map<string, Audit>();
  private readonly suspected = new Set<string>();
  /** By position, with when an audit that found the record altered began. */
  private readonly everAltered = new Map<string, { readonly stream: string; readonly began: number }>();

  private readonly note = ({ altered, began }: Findings): void => {
    for (const { position, stream } of altered) this.everAltered.set(position, { stream, began });
    const { latest } = this.whole;
    for (const [position, seen] of this.everAltered) {
      if (latest && seen.began < latest.began && !latest.alterations.verdictOn(seen.stream, Number(position)))
        this.onRepair();
    }
  };

  /** `onRepair` is called when an audit passes a record that an earlier one found altered. */
  constructor(
    private readonly context: Pick<ReadContext, "log" | "clock">,
    private readonly onRepair: () => void,
  ) {
    this.whole = new Audit(context.clock, (options) => verifyLog(context.log, options), this.note);
  }

  async report(position: Position): Promise<DatedReport> {
    return (await this.whole.findings(position)).report;
  }

  /** It does not wait. */
  get standing(): { report: DatedReport | null; reached: string } {
    const { isInDoubt, latest, reached } = this.whole;
    return { report: (!isInDoubt && latest?.report) || null, reached: String(reached) };
  }

  /** Starts the audits that are due. */
  async refresh(position: Position, task?: string): Promise<void> {
    await Promise.all([this.whole.refresh(position), task && this.refreshTask(position, task)]);
  }

  /** In the log's order. */
  get altered(): Alteration[] {
    const byPosition = new Map(this.findings.flatMap(({ altered }) => altered.map((each) => [each.position, each])));
    return [...byPosition.values()].sort((a, b) => Number(a.position) - Number(b.position));
  }

  readonly verdictOn = (stream: string, position: Position): Verdict | undefined =>
    this.findings.map(({ alterations }) => alterations.verdictOn(stream, position)).findLast(Boolean);

  /** Takes a record that was seen to fail. If that is news, the last audit's report no longer stands. */
  suspect({ stream, position }: { readonly stream: string; readonly position: string }): void {
    if (this.suspected.has(position) || this.whole.latest?.alterations.verdictOn(stream, Number(position))) return;
    this.suspected.add(position);
    this.whole.doubt();
  }

  /** Of the whole log, and of the tasks in which something has been found since. */
  private get findings(): Findings[] {
    const { latest: whole } = this.whole;
    const later = [...this.tasks.values()].flatMap(({ latest }) =>
      latest && latest.altered.length > 0 && latest.began > (whole?.began ?? 0) ? latest : [],
    );
    return whole ? [whole, ...later] : later;
  }

  private async refreshTask(position: Position, task: string): Promise<void> {
    const { clock, log } = this.context;
    const audit = this.tasks.get(task) ?? new Audit(clock, (options) => verifyTask(log, task, options), this.note);
    this.tasks.delete(task);
    this.tasks.set(task, audit);
    for (const oldest of [...this.tasks.keys()].slice(0, -MOST_TASKS)) this.tasks.delete(oldest);
    await audit.refresh(position);
    for (const alteration of audit.latest?.altered ?? []) this.suspect(alteration);
  }
}
