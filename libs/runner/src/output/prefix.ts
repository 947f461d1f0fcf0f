// biome-ignore-all lint/suspicious/noControlCharactersInRegex: it is about control characters.
import { maskValues } from "@tenure/contracts";
import { type OnChunk, withoutRedraws } from "@tenure/host";
import type { TaskOutput } from "./write.ts";

/** Some output never ends its line. */
const LONGEST_LINE_LENGTH = 8192;

/** The end of such a line waits for the rest, since it may be the first half of a secret. */
const LONGEST_SECRET_LENGTH = 4096;

/** Lines that a job draws again and again are passed on this often. */
const REDRAWN_EVERY_MS = 10_000;

const GOES_UP = /\x1b\[\d*[AF]/;
const MOVES = /(?:\r|\x1b[78]|\x1b\[[\d;]*[A-HJfsu])+/;
const ERASES = /\x1b\[\d?K/g;

/** Each thing that is drawn gets a line, since a move of the cursor would take it into another job's lines. */
function linesOf(text: string): string[] {
  const lines = withoutRedraws(text).replace(ERASES, "").split("\n");
  const isRedrawn = GOES_UP.test(text);
  return lines.flatMap((line) =>
    isRedrawn || MOVES.test(line) ? line.split(MOVES).filter((part) => part.trim() !== "") : line,
  );
}

/** Gives `work` a way to print whole lines behind `prefix`, so that jobs which run together can share one output. */
export async function withPrefix<A>(
  prefix: string,
  { onChunk, secrets }: TaskOutput,
  work: (echo: OnChunk) => Promise<A>,
): Promise<A> {
  const decoder = new TextDecoder();
  let pending = "";
  let redrawing: NodeJS.Timeout | undefined;

  /** Prints what is pending, up to `end`. */
  function print(end: number): unknown {
    const text = pending.slice(0, end);
    pending = pending.slice(end);
    if (text === "") return undefined;
    const lines = linesOf(text.replaceAll("\r\n", "\n").replace(/\n$/, ""));
    return onChunk(Buffer.from(lines.map((line) => `${prefix}${line}\n`).join("")));
  }
  function printRedrawn(): void {
    clearTimeout(redrawing);
    redrawing = undefined;
    print(Math.max(pending.lastIndexOf("\n"), pending.lastIndexOf("\r")) + 1);
  }
  function echo(chunk: Uint8Array): unknown {
    pending += decoder.decode(chunk, { stream: true });
    if (GOES_UP.test(pending)) redrawing ??= setTimeout(printRedrawn, REDRAWN_EVERY_MS);
    const printed = redrawing ? undefined : print(pending.lastIndexOf("\n") + 1);
    if (pending.length > LONGEST_LINE_LENGTH) pending = maskValues(withoutRedraws(pending), secrets);
    if (pending.length <= LONGEST_LINE_LENGTH) return printed;
    return print(Math.max(pending.lastIndexOf("\n") + 1, pending.length - LONGEST_SECRET_LENGTH));
  }

  try {
    return await work(echo);
  } finally {
    clearTimeout(redrawing);
    print(pending.length);
  }
}
