import { type Claim, type Dispatch, hostAggregate } from "@tenure/claims";
import { shortId } from "@tenure/contracts";
import { enrolmentAt, isOpen } from "@tenure/log";
import { taskAggregate } from "@tenure/workflow";
import type { Context } from "../core/index.ts";

export interface Consent {
  /** On a store that serves one machine, run other users' commands as this worker's user too. */
  readonly runOthers?: boolean | undefined;
}

/** Why this worker will not run what `key` has signed. A key is judged as it stands now, not as it stood then. */
export function whyNotFor({ log, fleet, machine }: Context, { runOthers }: Consent, key: string): string | undefined {
  const enrolment = enrolmentAt(log.trust, key);
  const admits = fleet.peek(hostAggregate, machine.self.host)?.capabilities.admits;
  if (!enrolment) return `key ${shortId(key)} is not enrolled`;
  if (key === log.key) return undefined;
  const whose = `the key of ${enrolment.name}, ${shortId(key)}`;
  if (!enrolment.byAdministrator) return `no administrator has enrolled ${whose}`;
  if (admits && !admits.includes(key)) return `this host does not admit ${whose}`;
  return isOpen(log.trust) && !runOthers
    ? `it would run a command of ${enrolment.name} as ${machine.self.user}, and was not started with --run-others`
    : undefined;
}

/** Why this worker will not start a job. `claim` is the one that the order names, if it still holds units. */
export function whyNotJob(context: Context, consent: Consent, job: Dispatch, claim: Claim): string | undefined {
  if (claim.key !== job.holderKey) return "the claim is another key's";
  const task = claim.task === undefined ? undefined : context.fleet.peek(taskAggregate, claim.task);
  // Another worker may order a job for a task that it has taken. It is then the submitter's.
  const isDelegated = task?.owner?.key === claim.key && enrolmentAt(context.log.trust, claim.key)?.role === "worker";
  return whyNotFor(context, consent, isDelegated ? task.submitter.key : claim.key);
}
