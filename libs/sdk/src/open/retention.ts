import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyRetention, type Context, finishErasures } from "@tenure/commands";
import { hashOf } from "@tenure/log";
import { retentionPeriodMs } from "@tenure/policy";
import { policyOf } from "@tenure/projections";

/** A command is not held up for long by a backlog. The next goes on with it. */
const MOST_AT_ONCE = 50;

/** What each command that writes does first, so that retention needs no daemon. */
export async function keepRetention(context: Context, home: string): Promise<void> {
  await finishErasures(context, MOST_AT_ONCE);
  const periodMs = retentionPeriodMs(policyOf(context.state));
  if (periodMs === undefined) return;
  // Applying the rule also reads the expired tasks that this user may not erase, so a file's time says when this user last did.
  const stamp = join(home, "snapshots", `${hashOf(context.log.store.location).slice(0, 16)}.retention`);
  const ageMs = context.clock.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(ageMs) < periodMs || (await applyRetention(context, MOST_AT_ONCE)).length === MOST_AT_ONCE) return;
  mkdirSync(dirname(stamp), { recursive: true, mode: 0o700 });
  writeFileSync(stamp, "", { mode: 0o600 });
}
