/**
 * The shares of the time-out that the slowest calls may take: while more calls still fill the server, and once they
 * mostly wait. The rest is for slower calls yet, and for a server that loses capacity.
 */
const [SHARE_WHILE_FILLING, SHARE_ONCE_FULL] = [0.5, 0.2];
/** A server counts as full once calls are this many times as slow as when it is idle. */
const FULL = 3;
const SPANS_PER_TIMEOUT = 6;

/** How many answers it takes for one slow call to be mostly forgotten. */
const ANSWERS_REMEMBERED = 2000;

/** The first answers are the short ones, so calls are taken to be uneven until many have shown otherwise. */
const UNSEEN_TAIL = 8;

/** Calls that are slow on an idle server are no reason for fewer. A little more than it serves at full speed is always allowed. */
const ALWAYS_ALLOWED = 1.25;

/** Says how many calls one server may hold, so that each is answered well within its time-out. */
export class DeadlineGuard {
  /** Over the calls that have ended lately. Each fades with its age. */
  readonly #sums = { calls: 0, ms: 0, level: 0, answers: 0, answersMs: 0, tokensInFlight: 0 };
  #at = 0;
  #calls = 0;
  /** How many times as long as the mean the slowest calls take. */
  #tail = 1;

  constructor(readonly timeoutMs: number) {}

  /** `level` counts the calls that the server held when this one came. `tokens` is undefined if it timed out. */
  ended(level: number, ms: number, tokens: number | undefined, now: number): void {
    const sums = this.#sums;
    const kept = Math.exp(((this.#at - now) * SPANS_PER_TIMEOUT) / this.timeoutMs);
    const answered = tokens === undefined ? 0 : 1;
    sums.calls = kept * sums.calls + 1;
    sums.ms = kept * sums.ms + ms;
    sums.level = kept * sums.level + level;
    sums.answers = kept * sums.answers + answered;
    sums.answersMs = kept * sums.answersMs + answered * ms;
    sums.tokensInFlight = kept * sums.tokensInFlight + level * (tokens ?? 0);
    this.#at = now;
    this.#calls += 1;
    this.#tail = Math.max((ms * sums.calls) / sums.ms, this.#tail * (1 - 1 / ANSWERS_REMEMBERED));
  }

  /** At worst the server answers no faster for holding more, and each call waits that much longer. */
  most(idleMsPerToken: number): number {
    const { calls, ms, level, answers, answersMs, tokensInFlight } = this.#sums;
    const tail = Math.max(this.#tail, 1 + UNSEEN_TAIL / Math.sqrt(this.#calls));
    const inTime = ((level / ms) * this.timeoutMs) / tail;
    const atFullSpeed = ((tokensInFlight * idleMsPerToken) / answersMs || 0) * (answers / calls);
    const allowed = Math.max(SHARE_ONCE_FULL * inTime, Math.min(SHARE_WHILE_FILLING * inTime, FULL * atFullSpeed));
    return Math.max(1, Math.floor(allowed), Math.round(ALWAYS_ALLOWED * atFullSpeed));
  }
}
