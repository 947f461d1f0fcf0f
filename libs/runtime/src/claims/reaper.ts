import { type Claim, holdsAt, lapse, type ReapCause, reap } from "@tenure/claims";
import { describeProcess, shortId, TenureError } from "@tenure/contracts";
import { orphan, taskAggregate } from "@tenure/workflow";
import { type Context, changeIsland, changeTask, liveClaims, liveTasks } from "../core/index.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { type Vacating, vacate } from "./vacate.ts";

/** How long a job may take to stop when it is asked to. */
export const STOP_GRACE_MS = 10_000;

/** A live holder releases its own claim when its task ends. This is how long it gets to. */
const HOLDER_PATIENCE_MS = STOP_GRACE_MS + 20_000;

export interface Reaping {
  readonly island: string;
  readonly claim: string;
  readonly evidence: string;
  readonly result: Vacating | { readonly kind: "failed"; readonly why: string };
}

interface Grounds {
  readonly cause: ReapCause;
  readonly evidence: string;
  readonly graceMs: number;
  /** When the holder was last known to be alive. */
  readonly lastSeen?: number | undefined;
}

/** Mends what dead processes have left on this host. Grounds only prompt it: a claim ends when its occupants are gone. */
export class Reaper {
  private readonly underWay = new Map<string, Promise<Reaping>>();
  /** By claim. It bounds the time that a dead holder is said to have lost. */
  private readonly seenAlive = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly heartbeat: Heartbeat,
  ) {}

  /** Works from the fleet as last read. Sweeps may overlap, and share what is under way. */
  async sweep(): Promise<Reaping[]> {
    const { fleet, machine, clock } = this.context;
    const live = liveClaims(fleet);
    const ids = new Set(live.map(({ claim }) => claim.claim));
    for (const id of this.seenAlive.keys()) if (!ids.has(id)) this.seenAlive.delete(id);
    const reapings = live
      .filter(({ host }) => host === machine.self.host)
      .map(async ({ island, claim }) => {
        const grounds = await this.groundsAgainst(claim);
        if (!grounds && !holdsAt(claim, clock.now()))
          await changeIsland(this.context, island, lapse(claim.claim)).catch(expected);
        return grounds ? [await this.reapOnce(island, claim.claim, grounds)] : [];
      });
    const [results] = await Promise.all([Promise.all(reapings), this.markOrphans()]);
    return results.flat();
  }

  private async groundsAgainst(claim: Claim): Promise<Grounds | undefined> {
    const { machine, clock, fleet } = this.context;
    const now = clock.now();
    const presence = claim.heldUntil === undefined ? machine.presenceOf(claim.holder) : undefined;
    if (presence === "alive") this.seenAlive.set(claim.claim, now);
    if (presence === "gone") {
      const evidence = `its holder, ${describeProcess(claim.holder)}, is gone`;
      return { cause: "holder-gone", evidence, graceMs: 0, lastSeen: this.seenAlive.get(claim.claim) };
    }
    if (claim.heldUntil !== undefined && this.isOverdue(claim)) {
      return { cause: "hold-expired", evidence: "its time ran out", graceMs: STOP_GRACE_MS };
    }
    if (presence === "stopped" && this.isOverdue(claim)) {
      const evidence = `its time limit ran out while its holder, ${describeProcess(claim.holder)}, was stopped`;
      return { cause: "hold-expired", evidence, graceMs: STOP_GRACE_MS };
    }
    if (claim.revoked) {
      // Another user could only call it stranded, while its holder is busy ending it.
      if (presence === "alive" && ![0, claim.holder.uid].includes(machine.self.uid)) return undefined;
      return {
        cause: "revoked",
        evidence: `${claim.revoked.by} revoked it: ${claim.revoked.reason}`,
        graceMs: STOP_GRACE_MS,
      };
    }
    const unheard = this.heartbeat.evidenceAgainst(claim);
    if (unheard) {
      const lastSeen = this.heartbeat.lastHeardOf(claim);
      return { cause: "holder-silent", evidence: unheard, graceMs: STOP_GRACE_MS, lastSeen };
    }
    if (claim.task === undefined || claim.heldUntil !== undefined || fleet.peek(taskAggregate, claim.task))
      return undefined;
    const task = await fleet.state(taskAggregate, claim.task);
    return task && !fleet.peek(taskAggregate, claim.task) && (claim.stranded || now - task.since > HOLDER_PATIENCE_MS)
      ? { cause: "task-ended", evidence: `its task, ${shortId(claim.task)}, is ${task.status}`, graceMs: 0 }
      : undefined;
  }

  /** The time of day decides only for a detached hold that has outlasted a reboot. */
  private isOverdue({ holder, uptimeMs, timeLimitMs, heldUntil }: Claim): boolean {
    const { machine, clock } = this.context;
    if (holder.boot === machine.self.boot && uptimeMs !== undefined && timeLimitMs !== undefined) {
      return machine.uptimeMs() >= uptimeMs + timeLimitMs;
    }
    return heldUntil !== undefined && clock.now() >= heldUntil;
  }

  private reapOnce(island: string, claim: string, { cause, evidence, graceMs, lastSeen }: Grounds): Promise<Reaping> {
    const end = (gone: readonly string[]): ReturnType<typeof reap> => reap(claim, gone, cause, evidence, lastSeen);
    const reaping =
      this.underWay.get(claim) ??
      vacate(this.context, { island, claim, graceMs, end }, false)
        .catch((error) => ({ kind: "failed", why: expected(error).message }) as const)
        .then((result) => ({ island, claim, evidence, result }))
        .finally(() => this.underWay.delete(claim));
    this.underWay.set(claim, reaping);
    return reaping;
  }

  private async markOrphans(): Promise<void> {
    const { fleet, machine } = this.context;
    const markings = liveTasks(fleet).map(async ([id, { owner, term }]) => {
      if (!owner || machine.presenceOf(owner.process) !== "gone") return;
      await changeTask(this.context, id, orphan(term, `its owner, ${describeProcess(owner.process)}, is gone`)).catch(
        expected,
      );
    });
    await Promise.all(markings);
  }
}

/** A failure to reap is no failure of whoever swept. The next sweep tries again. */
function expected(error: unknown): TenureError {
  if (error instanceof TenureError) return error;
  throw error;
}
