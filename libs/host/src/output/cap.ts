import { plural } from "@tenure/contracts";
import { Tail } from "./tail.ts";

const MAX_BYTES = 1024 * 1024 * 1024;
export const TAIL_BYTES = 128 * 1024;
/** The disk is asked for its free space once for this much output. */
const CHECK_EVERY_BYTES = 64 * 1024;

/** Writes one attempt's output until it reaches the cap or the disk runs low. From there on it keeps only the end. */
export class CappedOutput {
  private written = 0;
  /** What may be written before the disk is asked again. A job's first lines are worth having on any disk. */
  private allowance = CHECK_EVERY_BYTES;
  private tail: Tail | undefined;
  private readonly decoder = new TextDecoder();
  /** What the disk refused, which is tried again at the end. */
  private unsaid = "";

  constructor(
    private readonly append: (bytes: Uint8Array) => void,
    private readonly room: () => number,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  write(chunk: Uint8Array): void {
    if (!this.tail) {
      const obstacle = this.obstacleTo(chunk.length) ?? (this.appends(chunk) ? undefined : "the disk is full");
      if (!obstacle) return;
      this.note(`${obstacle}, so from here only the end of the output is kept`);
      this.tail = new Tail(TAIL_BYTES);
    }
    this.tail.add(this.decoder.decode(chunk, { stream: true }));
  }

  end(): void {
    if (!this.tail) return;
    const { text, omittedBytes } = this.tail.read();
    this.note(`${plural(omittedBytes, "byte")} left out`);
    this.appends(Buffer.from(text));
  }

  private obstacleTo(length: number): string | undefined {
    if (this.written + length > this.maxBytes) return "the step has reached its limit on output";
    if (length > this.allowance) this.allowance = Math.min(this.room(), length + CHECK_EVERY_BYTES);
    return length > this.allowance ? "the disk is nearly full" : undefined;
  }

  private note(text: string): void {
    this.unsaid += `\n[tenure: ${text}]\n`;
    if (this.appends(Buffer.from(this.unsaid))) this.unsaid = "";
  }

  /** The job itself may have taken the room since the disk was asked. */
  private appends(bytes: Uint8Array): boolean {
    try {
      this.append(bytes);
    } catch {
      return false;
    }
    this.written += bytes.length;
    this.allowance -= bytes.length;
    return true;
  }
}
