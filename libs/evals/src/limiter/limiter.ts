import { formatDuration } from "@tenure/contracts";
import type { CallFailure } from "../calls/index.ts";
import { type CallResult, isRejection, Provider, type ProviderLimit } from "./provider.ts";
import { Queue } from "./queue.ts";
import { type Rejection, Rejections } from "./rejections.ts";
import { backoffMs, ceilingOf, globalCap, type LimiterSettings, type TargetTraits, traitsOf } from "./settings.ts";
import type { Ticket } from "./throttle.ts";

/** The server was taken away under the call, which costs the job no attempt. */
export interface Withdrawn {
  readonly kind: "withdrawn";
}

type RetryDecision =
  /** The result stands, be it an answer or a failure. */
  | { readonly kind: "settled" }
  | { readonly kind: "requeued" }
  /** Other calls must show whether its prompt or the settings were at fault. */
  | { readonly kind: "held" }
  /** The target is closed, and the job stays undone. */
  | { readonly kind: "stopped"; readonly reason: string };

interface JobTraits {
  /** Jobs of one group are sent with the same settings. */
  readonly group?: string | undefined;
  /** Whether the job can also be sent with a harmless prompt. */
  readonly canProbe?: boolean | undefined;
  /** While it says no, a later job for which it says yes goes first. */
  readonly isPreferred?: (() => boolean) | undefined;
}

interface Entry<Job> {
  readonly job: Job;
  readonly group: string;
  readonly canProbe: boolean;
  readonly isPreferred: JobTraits["isPreferred"];
  readonly isProbe: boolean;
  overloads: number;
  attempts: number;
  retries: number;
  /** The provider's count of answers when this job was queued or last tried. */
  answeredBefore: number;
}

/** The jobs of one target or judge. Only the limiter changes it. */
export interface TargetQueue<Job> {
  readonly provider: Provider;
  readonly queue: Queue<Entry<Job>>;
  readonly probes: Queue<Entry<Job>>;
  readonly rejections: Rejections<Job>;
  readonly explained: Rejection<Job>[];
  inFlight: number;
  /** Its own cap on calls in flight. */
  most: number;
  /** Why it takes no more jobs. */
  stopped: string | undefined;
  failingSince: number | undefined;
  lastTurn: number;
}

export interface Attempt<Job> {
  readonly job: Job;
  /** From 1. */
  readonly number: number;
  /** Send the job with a harmless prompt. The result is not the job's own. */
  readonly isProbe: boolean;
  readonly target: TargetQueue<Job>;
  readonly entry: Entry<Job>;
  readonly ticket: Ticket;
}

/** The bucket of the targets that name no provider. */
export const DEFAULT_PROVIDER = "default";

const SETTLED: RetryDecision = { kind: "settled" };
const HELD: RetryDecision = { kind: "held" };

/**
 * Says which job may start and when to ask again. It performs nothing and reads no clock: the same calls
 * with the same times give the same answers. Each costs time in the number of targets, not of jobs.
 */
export class Limiter<Job> {
  readonly #settings: LimiterSettings;
  readonly #providers = new Map<string, Provider>();
  readonly #targets = new Set<TargetQueue<Job>>();
  #inFlight = 0;
  /** Those of them that count against the global cap. */
  #capped = 0;
  #turns = 0;

  constructor(settings: LimiterSettings) {
    this.#settings = settings;
  }

  get inFlight(): number {
    return this.#inFlight;
  }

  /** The most calls that may be in flight, as things stand. */
  get capacity(): number {
    let [shared, own] = [0, 0];
    for (const { isCapped, servers, throttle } of this.#providers.values()) {
      if (isCapped) shared = globalCap(this.#settings);
      else own += Math.max(servers > 0 ? throttle.limit : 0, throttle.inFlight);
    }
    return shared + own || globalCap(this.#settings);
  }

  /** A provider has the traits of its first target. */
  addTarget(providerName = DEFAULT_PROVIDER, traits: TargetTraits = traitsOf()): TargetQueue<Job> {
    const ceiling = ceilingOf(this.#settings, providerName, traits);
    const name = ceiling.ceiling === undefined ? providerName + traits.variant : providerName;
    const provider = this.#providers.get(name) ?? new Provider(name, this.#settings, traits, ceiling);
    this.#providers.set(name, provider);
    provider.setServers(provider.servers || 1);
    const target: TargetQueue<Job> = {
      provider,
      queue: new Queue(),
      probes: new Queue(),
      rejections: new Rejections(),
      explained: [],
      inFlight: 0,
      most: Infinity,
      stopped: undefined,
      failingSince: undefined,
      lastTurn: 0,
    };
    this.#targets.add(target);
    return target;
  }

  /** An automatic limit is found for one server, and multiplied by their number. */
  setServers(target: TargetQueue<Job>, servers: number, most = Infinity): void {
    if (target.stopped !== undefined) return;
    target.most = most;
    target.provider.setServers(servers);
  }

  /** Gives back the jobs that were waiting or held. Those in flight still finish. */
  stopTarget(target: TargetQueue<Job>, reason: string): Job[] {
    target.stopped ??= reason;
    this.#targets.delete(target);
    if (![...this.#targets].some(({ provider }) => provider === target.provider)) target.provider.setServers(0);
    return [...target.rejections.drain(), ...target.queue.drain()].map(({ job }) => job);
  }

  add(target: TargetQueue<Job>, job: Job, traits: JobTraits = {}): void {
    target.queue.push(newEntry(target, job, traits));
  }

  /** When `start` will next give an attempt: Infinity until a job is added or finishes. */
  wakeAt(): number {
    let earliest = Infinity;
    for (const target of this.#targets) earliest = Math.min(earliest, this.#opensAt(target));
    return earliest;
  }

  /** A free slot goes to the provider with the fewest calls in flight, so that a slow one cannot gather them all. */
  start(now: number): Attempt<Job> | undefined {
    let target: TargetQueue<Job> | undefined;
    for (const other of this.#targets)
      if (this.#opensAt(other) <= now && (!target || goesBefore(other, target))) target = other;
    const entry = target && queueOf(target).take(now, isPreferred);
    if (!target || !entry) return undefined;
    const ticket = target.provider.start(now);
    target.inFlight += 1;
    target.lastTurn = ++this.#turns;
    this.#inFlight += 1;
    if (target.provider.isCapped) this.#capped += 1;
    return { job: entry.job, number: ++entry.attempts, isProbe: entry.isProbe, target, entry, ticket };
  }

  /** After a `stopped` decision, close the target. After any other, call `explained`. */
  finish(attempt: Attempt<Job>, given: CallResult | Withdrawn, now: number): RetryDecision {
    const { target, entry, ticket } = attempt;
    this.#inFlight -= 1;
    if (target.provider.isCapped) this.#capped -= 1;
    target.inFlight -= 1;
    const result = interpret(attempt, given.kind === "withdrawn" ? { kind: "abandoned" } : given);
    const isOwnFault = result.kind === "infrastructure" && causesOverload(attempt, result);
    target.provider.learn(ticket, isOwnFault ? { ...result, sign: undefined } : result, attempt.number > 1, now);
    if (given.kind === "withdrawn") return requeue(attempt);
    if (result.kind === "abandoned") return SETTLED;
    if (result.kind !== "answered" && isRejection(result)) return this.#hold(attempt, result);
    if (result.kind === "answered" || result.kind === "subject") {
      target.failingSince = undefined;
      const tookSettings = result.kind === "answered" || entry.isProbe;
      if (tookSettings) target.explained.push(...target.rejections.answered(entry.group, ticket.call));
      return entry.isProbe ? HELD : SETTLED;
    }
    target.failingSince ??= now;
    target.stopped ??= this.#reasonToStop(result, now - target.failingSince);
    if (target.stopped === undefined && this.#retry(attempt, result, now)) return { kind: "requeued" };
    if (entry.isProbe) target.stopped ??= result.message;
    return target.stopped === undefined ? SETTLED : { kind: "stopped", reason: target.stopped };
  }

  /**
   * Gives the held jobs that have proved to fail for their own prompts. It may also queue a probe, or stop the target,
   * which must then be closed.
   */
  explained(target: TargetQueue<Job>): Rejection<Job>[] {
    while (target.inFlight === 0 && target.stopped === undefined && readyAt(target) === Infinity) {
      const finding = target.rejections.review();
      if (finding === undefined) break;
      const { job, group, failure } = finding.first;
      if (finding.kind === "request") target.stopped = failure.message;
      else if (finding.kind === "probe") target.probes.push({ ...newEntry(target, job, { group }), isProbe: true });
      else target.explained.push(...target.rejections.answered(group, Infinity));
    }
    return target.explained.splice(0);
  }

  limitOf({ provider }: TargetQueue<Job>, now: number): ProviderLimit {
    return provider.limitAt(now);
  }

  limits(now: number): ProviderLimit[] {
    return [...this.#providers.values()].map((provider) => provider.limitAt(now));
  }

  #opensAt(target: TargetQueue<Job>): number {
    const { provider, stopped, inFlight, most } = target;
    const isFull = inFlight >= most || (provider.isCapped && this.#capped >= globalCap(this.#settings));
    return isFull || stopped !== undefined ? Infinity : Math.max(readyAt(target), provider.opensAt);
  }

  #reasonToStop({ kind, message, retryAfterMs = 0 }: CallFailure, failingForMs: number): string | undefined {
    const { giveUpAfterMs } = this.#settings;
    if (kind === "fatal") return message;
    if (retryAfterMs > giveUpAfterMs) return `Told to wait ${formatDuration(retryAfterMs)}: ${message}`;
    return failingForMs < giveUpAfterMs ? undefined : `No answer in ${formatDuration(failingForMs)}: ${message}`;
  }

  #hold({ target, entry, ticket, job }: Attempt<Job>, failure: CallFailure): RetryDecision {
    if (entry.isProbe) target.stopped ??= failure.message;
    if (target.stopped !== undefined) return { kind: "stopped", reason: target.stopped };
    target.rejections.hold({ job, group: entry.group, canProbe: entry.canProbe, call: ticket.call, failure });
    return HELD;
  }

  /** Queues the job again, and says whether it did. */
  #retry({ target, entry, ticket }: Attempt<Job>, failure: CallFailure, now: number): boolean {
    const { maxRetries, adaptive, baseBackoffMs } = this.#settings;
    const { kind, sign, retryable, retryAfterMs } = failure;
    const { answered, overload } = target.provider.throttle;
    if (retryable === false) return false;
    const isRefusal = kind === "rate-limited" || sign === "overloaded";
    const hadCompany = sign === "overloaded" && overload !== undefined && overload.level > 1;
    if (sign === "loading") entry.attempts -= 1;
    else if (!(isRefusal && answered > entry.answeredBefore) && !hadCompany && ++entry.retries > maxRetries)
      return false;
    entry.answeredBefore = ticket.answered;
    // A refusal slows the whole provider. Any other failure slows only its own job.
    const step = isRefusal ? Math.min(entry.overloads - MOST_OVERLOADS, LAST_OVERLOAD_STEP) : sign ? 0 : entry.retries;
    const waitMs = retryAfterMs ?? (adaptive && step > 0 ? backoffMs(baseBackoffMs, step) : 0);
    const queue = entry.isProbe ? target.probes : target.queue;
    if (waitMs > 0) queue.hold(entry, now + waitMs);
    else queue.push(entry);
    return true;
  }
}

const newEntry = <Job>(
  target: TargetQueue<Job>,
  job: Job,
  { group = "", canProbe = false, isPreferred }: JobTraits,
): Entry<Job> => ({
  job,
  group,
  canProbe,
  isPreferred,
  isProbe: false,
  attempts: 0,
  retries: 0,
  overloads: 0,
  answeredBefore: target.provider.throttle.answered,
});

function requeue<Job>({ target, entry }: Attempt<Job>): RetryDecision {
  if (target.stopped !== undefined) return { kind: "stopped", reason: target.stopped };
  entry.attempts -= 1;
  (entry.isProbe ? target.probes : target.queue).push(entry);
  return { kind: "requeued" };
}

const isPreferred = (entry: Entry<unknown>): boolean => entry.isPreferred?.() ?? true;

const queueOf = <Job>({ probes, queue }: TargetQueue<Job>): Queue<Entry<Job>> =>
  probes.readyAt < Infinity ? probes : queue;

function readyAt<Job>(target: TargetQueue<Job>): number {
  const queue = queueOf(target);
  const isBlocked = queue === target.queue && target.rejections.blocks(target.inFlight, target.provider.throttle.limit);
  return isBlocked ? Infinity : queue.readyAt;
}

/**
 * A job that meets overload more often than this, while others are answered, is itself the cause. It waits and no longer
 * lowers the limit. It keeps its retries for the end, since it may pass once it has the server to itself.
 */
const MOST_OVERLOADS = 2;
const LAST_OVERLOAD_STEP = 4;

const causesOverload = <Job>({ target, entry }: Attempt<Job>, { sign }: CallFailure): boolean =>
  sign === "overloaded" &&
  target.provider.throttle.answered > entry.answeredBefore &&
  ++entry.overloads > MOST_OVERLOADS;

/** Decides by the other calls whether a server's failure is overload. */
function interpret<Job>({ target, ticket }: Attempt<Job>, result: CallResult): CallResult {
  const { evidence, throttle } = target.provider;
  evidence.ended(ticket, result.kind === "answered");
  if (result.kind !== "infrastructure" || result.sign === "loading") return result;
  const isOverload = result.sign === "overloaded" || evidence.showsOverload(throttle, ticket, result.message);
  return isOverload ? { ...result, sign: "overloaded" } : result;
}

const goesBefore = <Job>(a: TargetQueue<Job>, b: TargetQueue<Job>): boolean =>
  (a.provider.throttle.inFlight - b.provider.throttle.inFlight || a.lastTurn - b.lastTurn) < 0;
