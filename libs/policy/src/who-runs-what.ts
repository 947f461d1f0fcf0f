import { type Claim, type Host, mayRestrictHost, type RemoteJob } from "@tenure/claims";
import { describeProcess, type ProcessRef, type Refusal, shortId } from "@tenure/contracts";
import { enrolmentAt, isOpen, type Trust } from "@tenure/trust";
import { actionOf, cancel, disown, orphan, type Task, type TaskCommand } from "@tenure/workflow";

// Who may serve a host, and whose work they run.

export interface WorkerState {
  readonly key: string;
  readonly process: ProcessRef;
  readonly trust: Trust;
  readonly host: Host | undefined;
}

const ROOT = 0;

const isAdministrator = (trust: Trust, key: string): boolean => enrolmentAt(trust, key)?.role === "administrator";

/** Why this process may not become its host's worker. `rival` is an earlier worker that still runs. */
export function whyNotServe(worker: WorkerState, restrictsHost: boolean, rival?: ProcessRef): Refusal | undefined {
  const { key, trust, process, host } = worker;
  if (rival) {
    const message = `${rival.host} already has a worker: ${describeProcess(rival)}. Stop that one first.`;
    return { code: "has-worker", message };
  }
  const { role = "user", host: enrolledFor } = enrolmentAt(trust, key) ?? {};
  if (!isOpen(trust) && (role === "user" || (host?.key && host.key !== key && enrolledFor !== process.host))) {
    const message = `This key is not enrolled to speak for ${process.host}. Ask an administrator to run: tenure key enrol ${key} --host ${process.host}`;
    return { code: "not-enrolled", message };
  }
  if (restrictsHost && !mayRestrictHost({ role })) {
    const message = `Only an administrator may restrict ${process.host}. Ask one, or start the worker without --admit.`;
    return { code: "not-administrator", message };
  }
  return undefined;
}

/** A key is judged as it stands now, not as it stood when it signed. */
function whyDistrusted({ key: own, trust }: WorkerState, key: string): string | undefined {
  const enrolment = enrolmentAt(trust, key);
  if (!enrolment) return `key ${shortId(key)} is not enrolled`;
  if (key === own) return undefined;
  if (isOpen(trust)) return `on one machine, only a process of ${enrolment.name} runs their work`;
  return enrolment.byAdministrator
    ? undefined
    : `no administrator has enrolled key ${shortId(key)}, of ${enrolment.name}`;
}

/** The account that an administrator chose for a key's jobs. On one machine, everyone starts their own. */
export const accountOf = (trust: Trust, key: string): string | undefined =>
  isOpen(trust) ? undefined : enrolmentAt(trust, key)?.account;

/** Only root can change accounts. Any other worker's jobs can read its key, so an administrator must have chosen that. */
function whyNoAccount({ key: own, trust, process }: WorkerState, key: string): string | undefined {
  const account = accountOf(trust, key);
  if (!account && key !== own) {
    const name = process.uid === ROOT ? "NAME" : process.user;
    return `key ${shortId(key)} has no account. An administrator can run: tenure key enrol ${shortId(key)} --account ${name}`;
  }
  if (process.uid === ROOT) return undefined;
  if (account && account !== process.user) return `the worker is not root, and so cannot run jobs as ${account}`;
  return key !== own && isAdministrator(trust, own) && !isAdministrator(trust, key)
    ? "the worker has an administrator's key, which a user's job could read"
    : undefined;
}

function whyNotFor(worker: WorkerState, key: string): string | undefined {
  const isAdmitted = worker.host?.capabilities.admits?.includes(key) ?? true;
  return (
    whyDistrusted(worker, key) ??
    whyNoAccount(worker, key) ??
    (isAdmitted ? undefined : `this host does not admit key ${shortId(key)}`)
  );
}

/** Why this worker will not take a detached task. */
export function whyNotTask(worker: WorkerState, { spec, submitter }: Task): string | undefined {
  if (spec.onBehalfOf) return `${submitter.name} did not sign it. Retry the task that it is part of`;
  const isUnreadable = spec.sealed !== undefined && !Object.hasOwn(spec.sealed.keys, worker.key);
  const unreadable = "its secrets were not sealed for this worker. Its submitter can run: tenure retry TASK --detach";
  return whyNotFor(worker, submitter.key) ?? (isUnreadable ? unreadable : undefined);
}

/** A job, with its real command. */
interface Order {
  readonly job: RemoteJob;
  /** The one that the order names. */
  readonly claim: Claim;
  /** The claim's task, then its parent, and so on. */
  readonly lineage: readonly Task[];
}

/** A worker may order a job for a task that it has taken. The job is then the submitter's. */
const isDelegated = (trust: Trust, { claim, lineage: [task] }: Order): boolean =>
  task?.owner?.key === claim.key && task.submitter.key !== claim.key && enrolmentAt(trust, claim.key)?.role !== "user";

/** The nearest task that no worker wrote in another's name. */
export const signedTaskOf = ({ lineage }: Order): Task | undefined => lineage.find(({ spec }) => !spec.onBehalfOf);

export const submitterOf = (trust: Trust, order: Order): string =>
  (isDelegated(trust, order) ? order.lineage[0]?.submitter.key : undefined) ?? order.claim.key;

/** A model server's command is in a suite file, so all that the submitter has signed of it is the eval step. */
function isAskedFor(order: Order): boolean {
  const [signed, [task], { command, cwd }] = [signedTaskOf(order), order.lineage, order.job.order];
  if (!signed?.detached || signed.submitter.key !== task?.submitter.key || signed.owner?.key !== order.claim.key)
    return false;
  const actions = signed.spec.steps.map(actionOf);
  if (task.spec.kind === "serve") return actions[signed.step]?.eval !== undefined;
  const commands = actions.flatMap(({ run, compensate }) => [run, compensate]);
  return cwd === signed.spec.cwd && commands.some((each) => JSON.stringify(each) === JSON.stringify(command));
}

/** Why this worker will not start a job. */
export function whyNotJob(worker: WorkerState, order: Order): string | undefined {
  const { job, claim } = order;
  if (claim.key !== job.holderKey) return "the claim is another key's";
  if (isDelegated(worker.trust, order) && !isAskedFor(order)) return "it is not in a task that its submitter signed";
  return whyDistrusted(worker, claim.key) ?? whyNotFor(worker, submitterOf(worker.trust, order));
}

/** How this worker gives up a detached task that it owns, if it should. */
export function handBackCommand(
  worker: WorkerState,
  task: Task,
  { isDraining, isDriven }: { readonly isDraining: boolean; readonly isDriven: boolean },
): TaskCommand | undefined {
  const objection = whyNotTask(worker, task);
  if (objection) return cancel(`its worker ended it, because ${objection}`);
  // Its driver failed.
  if (task.status === "Running" && !isDriven)
    return orphan(task.term, `the worker on ${worker.process.host} lost track of it`);
  const isBetweenSteps = task.status !== "Running" && task.pendingCompensations.length === 0;
  // On one machine nobody else would take it, and left as it is, it keeps its place in the queue.
  const isWanted = isDriven || !isOpen(worker.trust);
  return isDraining && isBetweenSteps && isWanted ? disown({ term: task.term, step: task.step }) : undefined;
}
