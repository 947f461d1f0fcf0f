import type { Context } from "@tenure/commands";
import { ignoreExpected, plural, streamProjection } from "@tenure/contracts";
import { hasRedraws, type Output, Tail, withoutRedraws } from "@tenure/host";
import type { TransactOptions, View } from "@tenure/log";
import { outputLabel, outputReaders } from "@tenure/policy";
import {
  MAX_OUTPUT_LENGTH,
  type OutputEvent,
  type OutputSource,
  outputAggregate,
  type Task,
  taskAggregate,
  writeOutput,
} from "@tenure/workflow";

/** Beyond this much, only the end of each job's output is kept. The other half of the stream is for those ends. */
const LIVE_LENGTH = MAX_OUTPUT_LENGTH / 2;
const TAIL_BYTES = 32 * 1024;
/** Even if all of it needs escapes, this fits one append. */
const EVENT_LENGTH = 64 * 1024;
const GATHER_MS = 200;
/** Less than this is sent exactly as it was printed. */
const FEW_REDRAWS_LENGTH = 1024;
/** Redraws alone wait 1 ms for each so many characters that were sent, so that a bar stays live for a day or more. */
const SENT_PER_MS = 64;

function thinned(text: string): string {
  const thin = withoutRedraws(text);
  return text.length - thin.length > FEW_REDRAWS_LENGTH ? thin : text;
}

/** Whether it goes up as many lines as it goes down. */
function isOnlyRedraws(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it is about control characters.
  const moves = [...text.matchAll(/\n|\x1b\[(\d*)[AF]/g)];
  return hasRedraws(text) && moves.reduce((sum, [move, up]) => sum + (move === "\n" ? 1 : -Number(up || 1)), 0) <= 0;
}

const betweenCharacters = (text: string, index: number): number =>
  /[\udc00-\udfff]/.test(text.charAt(index)) ? index - 1 : index;

/** Seals a job's output into `output-<task>` a few times a second, in bounded memory however fast the job prints. */
export class SharedOutput implements Output {
  private readonly decoder = new TextDecoder();
  private readonly closing = new AbortController();
  /** A task that is cancelled leaves the view while its job still prints. */
  private readonly atStart: Task | undefined;
  private readonly view: View;
  private sending: Promise<void> | undefined;
  private unsent = "";
  private sent = 0;
  /** Set once the output no longer goes out as it comes. */
  private tail: Tail | undefined;

  constructor(
    private readonly context: Context,
    private readonly task: string,
    private readonly source: OutputSource,
  ) {
    this.atStart = context.state.peek(taskAggregate, task);
    this.view = context.log.replay(streamProjection(outputAggregate, task));
  }

  onChunk(chunk: Uint8Array): void {
    if (!this.closing.signal.aborted) this.take(this.decoder.decode(chunk, { stream: true }));
  }

  async close(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort();
    this.take(this.decoder.decode());
    await this.sending;
    const { text = "", omittedBytes = 0 } = this.tail?.read() ?? {};
    const gap = omittedBytes > 0 ? `\n[tenure: ${plural(omittedBytes, "byte")} left out]\n` : "";
    if (text !== "") await this.append(gap + text);
  }

  private take(text: string): void {
    if (this.tail) {
      this.tail.add(text);
      return;
    }
    this.unsent += text;
    this.sending ??= this.send();
    if (this.unsent.length < 2 * LIVE_LENGTH) return;
    this.unsent = thinned(this.unsent);
    if (this.unsent.length >= LIVE_LENGTH) this.tail = new Tail(TAIL_BYTES);
  }

  /** Waits for more to send along. */
  private async gather(): Promise<void> {
    const { signal } = this.closing;
    for (let waited = GATHER_MS; ; waited += GATHER_MS) {
      await this.context.clock.sleep(GATHER_MS, signal);
      this.unsent = thinned(this.unsent);
      const mayWait = waited < this.sent / SENT_PER_MS && this.unsent.length < EVENT_LENGTH;
      if (signal.aborted || !mayWait || !isOnlyRedraws(this.unsent)) return;
    }
  }

  private async send(): Promise<void> {
    do {
      await this.gather();
      let batch = this.unsent;
      this.unsent = "";
      while (batch !== "") {
        const text = batch.slice(0, betweenCharacters(batch, EVENT_LENGTH));
        if (!(await this.append(text, LIVE_LENGTH))) return this.keepOnlyTail(batch);
        this.sent += text.length;
        batch = batch.slice(text.length);
      }
    } while (this.unsent !== "");
    this.sending = undefined;
  }

  private keepOnlyTail(refused: string): void {
    this.tail ??= new Tail(TAIL_BYTES);
    this.tail.addBefore(refused + this.unsent);
    this.unsent = "";
  }

  private dataOf(text: string): OutputEvent["data"] {
    const { log, state, secrets } = this.context;
    if (!secrets) return { ...this.source, text };
    const readers = outputReaders(log.trust, state.peek(taskAggregate, this.task) ?? this.atStart);
    return { ...this.source, text: "", sealed: secrets.seal(text, readers, outputLabel(this.task)) };
  }

  /** Whether the text was taken. An append whose result is unknown goes on being sent. */
  private async append(text: string, limit = MAX_OUTPUT_LENGTH): Promise<boolean> {
    const { log } = this.context;
    const { signal } = this.closing;
    // Once the job is over, nobody should wait long for a store that is down.
    const options: TransactOptions = signal.aborted ? {} : { outlast: "outages", signal };
    const command = writeOutput(this.dataOf(text), log.key, limit);
    const outcome = await log.transact(this.view, outputAggregate, this.task, command, options).catch(ignoreExpected);
    return outcome !== undefined && outcome.kind !== "refused";
  }
}
