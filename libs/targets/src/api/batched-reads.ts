import type { Socket } from "node:net";

// A read costs several times as much as parsing the token that it brings, and nobody watches the tokens arrive. So when
// many streams are open, each is left unread for a moment, and its tokens gather in the kernel.

/** For all streams of this process together. */
const READS_PER_SECOND = 2048;

/** The end of a stream is seen late by at most this share of its time. */
const MOST_DELAY = 0.1;

/** A shorter pause would seldom gather a second token. Timers of one length also share a list in Node. */
const STEP_MS = 50;

/** After a read this large, more is probably waiting. */
const LARGE_READ = 16 * 1024;

const pauseMs = (streams: number, ageMs: number): number =>
  STEP_MS * Math.floor(Math.min((1000 * streams) / READS_PER_SECOND, MOST_DELAY * ageMs) / STEP_MS);

let streams = 0;

/** Pauses the socket of one stream between reads, from its first token until `end`. */
export class BatchedReads {
  private readonly began = performance.now();
  private resuming: NodeJS.Timeout | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly longestMs = Number.POSITIVE_INFINITY,
  ) {
    streams += 1;
  }

  afterRead(size: number): void {
    const ms = size < LARGE_READ ? pauseMs(streams, performance.now() - this.began) : 0;
    if (ms === 0) return;
    this.socket.pause();
    clearTimeout(this.resuming);
    this.resuming = setTimeout(() => this.socket.resume(), Math.min(ms, this.longestMs));
  }

  end(): void {
    streams -= 1;
    clearTimeout(this.resuming);
    this.socket.resume();
  }
}
