import { AuditReport, type Onlookers } from "@tenure/archive";
import type { Clock, Position } from "@tenure/contracts";
import { within } from "@tenure/host";
import { type Alteration, Alterations } from "@tenure/projections";
import * as t from "io-ts";

/** An audit works for this long and then pauses as long, so that queries go on beside it. */
const SLICE_MS = 8;
/** Its findings then stand for this many times as long as it took, so that it takes a tenth of the time at most. */
const REST_PER_MS = 4;
/** Queries wait for an audit that is likely to end within this time. */
const QUICK_MS = 500;

export const DatedReport = t.intersection([AuditReport, t.type({ position: t.string, time: t.string })]);
export type DatedReport = t.TypeOf<typeof DatedReport>;

type Verify = (options: Onlookers) => Promise<AuditReport>;

export interface Findings {
  readonly report: DatedReport;
  readonly alterations: Alterations;
  readonly altered: readonly Alteration[];
  readonly began: number;
}

/** One audit, repeated for as long as somebody asks. */
export class Audit {
  latest: Findings | undefined;
  /** How far the one in hand has read. */
  reached: Position = 0;
  private current: Promise<Findings> | undefined;
  private standsUntil = 0;
  private awaitedUntil = 0;
  private tookMs = 0;
  /** When something was last seen that the findings lack. */
  private doubted = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly verify: Verify,
    private readonly onFindings: (findings: Findings) => void,
  ) {}

  get isInDoubt(): boolean {
    return this.latest === undefined || this.latest.began < this.doubted;
  }

  doubt(): void {
    this.doubted = this.clock.elapsed();
  }

  findings(position: Position): Promise<Findings> {
    const isIdle = this.standsUntil < Number.POSITIVE_INFINITY;
    const isDue = this.clock.elapsed() >= this.standsUntil || (isIdle && this.isInDoubt);
    if (this.current === undefined || isDue) this.current = this.run(position);
    return this.current;
  }

  /** If it fails, the store is away, and the query will say so. */
  async refresh(position: Position): Promise<void> {
    const findings = this.findings(position).catch(() => undefined);
    const leftMs = this.awaitedUntil - this.clock.elapsed();
    if (leftMs > 0) await within(this.clock, leftMs, findings);
  }

  private async run(position: Position): Promise<Findings> {
    const { clock } = this;
    const began = clock.elapsed();
    const when = { position: String(position), time: new Date(clock.now()).toISOString() };
    this.standsUntil = Number.POSITIVE_INFINITY;
    this.awaitedUntil = this.tookMs < QUICK_MS ? began + QUICK_MS : began;
    let sliceEnds = began + SLICE_MS;
    const pause = async (reached: Position): Promise<void> => {
      this.reached = reached;
      if (clock.elapsed() < sliceEnds) return;
      await clock.sleep(SLICE_MS);
      sliceEnds = clock.elapsed() + SLICE_MS;
    };
    try {
      const alterations = new Alterations();
      const report = { ...(await this.verify({ alterations, pause })), ...when };
      this.latest = { report, alterations, altered: alterations.list(), began };
      this.onFindings(this.latest);
      return this.latest;
    } finally {
      this.tookMs = clock.elapsed() - began;
      this.standsUntil = clock.elapsed() + REST_PER_MS * this.tookMs;
    }
  }
}
