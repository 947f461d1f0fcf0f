import { type Claim, type Dispatch, hostAggregate } from "@tenure/claims";
import { shortId } from "@tenure/contracts";
import { enrolmentAt, isOpen } from "@tenure/log";
import { type Task, taskAggregate } from "@tenure/workflow";
import type { Context } from "../core/index.ts";

export interface Consent {
  /** On a store that serves one machine, run other users' commands as this worker's user too. */
  readonly runOthers?: boolean | undefined;
}

/** A key is judged as it stands now, not as it stood when it signed. */
function whyDistrusted({ log, machine }: Context, { runOthers }: Consent, key: string): string | undefined {
  const enrolment = enrolmentAt(log.trust, key);
  if (!enrolment) return `key ${shortId(key)} is not enrolled`;
  if (key === log.key) return undefined;
  if (!enrolment.byAdministrator) return `no administrator has enrolled key ${shortId(key)}, of ${enrolment.name}`;
  return isOpen(log.trust) && !runOthers
    ? `it would run a command of ${enrolment.name} as ${machine.self.user}, and was not started with --run-others`
    : undefined;
}

function whyNotFor(context: Context, consent: Consent, key: string): string | undefined {
  const admits = context.fleet.peek(hostAggregate, context.machine.self.host)?.capabilities.admits;
  const isAdmitted = admits?.includes(key) ?? true;
  return (
    whyDistrusted(context, consent, key) ?? (isAdmitted ? undefined : `this host does not admit key ${shortId(key)}`)
  );
}

/** Why this worker will not take a detached task. */
export function whyNotTask(context: Context, consent: Consent, { spec, submitter }: Task): string | undefined {
  return spec.onBehalfOf && isOpen(context.log.trust) && !consent.runOthers
    ? "another key submitted it, and this worker was not started with --run-others"
    : whyNotFor(context, consent, submitter.key);
}

/** Why this worker will not start a job. `claim` is the one that the order names. */
export function whyNotJob(context: Context, consent: Consent, job: Dispatch, claim: Claim): string | undefined {
  if (claim.key !== job.holderKey) return "the claim is another key's";
  const task = claim.task === undefined ? undefined : context.fleet.peek(taskAggregate, claim.task);
  // Another worker may order a job for a task that it has taken. It is then the submitter who must be admitted.
  const isDelegated = task?.owner?.key === claim.key && enrolmentAt(context.log.trust, claim.key)?.role !== "user";
  return (
    whyDistrusted(context, consent, claim.key) ??
    whyNotFor(context, consent, isDelegated ? task.submitter.key : claim.key)
  );
}
