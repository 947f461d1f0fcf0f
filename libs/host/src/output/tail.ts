import { withoutRedraws } from "./redraws.ts";

/** It holds up to this many times its limit, so that the work of cutting is spread over much text. */
const SLACK = 4;

/** How far past a cut to look for the start of a line. */
const LONGEST_LINE_BYTES = 4096;

/** Where to begin after a cut: at a line, or else at a word, since half of a token could not be masked. */
function startAfterCut(bytes: Buffer): number {
  const start = bytes.toString("latin1", 0, Math.min(LONGEST_LINE_BYTES, bytes.length - 1));
  return start.search(/[\n\r]/) + 1 || start.search(/[\s"',]/) + 1 || Math.max(0, start.search(/[^\x80-\xbf]/));
}

function startOfLastLines(bytes: Buffer, lines: number): number {
  let end = bytes.length;
  for (let count = 0; count <= lines && end > 0; count++) end = bytes.lastIndexOf("\n", end - 1);
  return end > 0 ? end + 1 : 0;
}

/** The end of some output, in bounded memory. Redraws go before anything is cut, so a progress bar pushes nothing out. */
export class Tail {
  private text = "";
  private omitted = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly maxLines?: number,
  ) {}

  add(text: string): void {
    this.text += text;
    if (this.text.length > SLACK * this.maxBytes) this.cut();
  }

  addBefore(text: string): void {
    if (this.omitted > 0) this.omitted += Buffer.byteLength(withoutRedraws(text));
    else this.text = text + this.text;
  }

  /** Starts again after a gap of `skipped` bytes. */
  addAfterGap(skipped: number, text: string): void {
    const bytes = Buffer.from(text);
    const start = startAfterCut(bytes);
    this.omitted += Buffer.byteLength(this.text) + skipped + start;
    this.text = "";
    this.add(bytes.toString("utf8", start));
  }

  /** `omittedBytes` does not count what was drawn over. */
  read(): { readonly text: string; readonly omittedBytes: number } {
    this.cut();
    return { text: this.text, omittedBytes: this.omitted };
  }

  private cut(): void {
    const bytes = Buffer.from(withoutRedraws(this.text));
    const excess = bytes.length - this.maxBytes;
    const start = Math.max(
      excess > 0 ? excess + startAfterCut(bytes.subarray(excess)) : 0,
      this.maxLines === undefined ? 0 : startOfLastLines(bytes, this.maxLines),
    );
    this.omitted += start;
    this.text = bytes.toString("utf8", start);
  }
}
