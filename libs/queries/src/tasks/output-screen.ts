// biome-ignore-all lint/suspicious/noControlCharactersInRegex: it is about control characters.
import { Count, maskAcross, maskValues, secretSpans, struct } from "@tenure/contracts";
import { NEW_SCREEN, SCREEN_ROWS } from "@tenure/host";
import type { IBuffer, IBufferCell } from "@xterm/headless";
import * as t from "io-ts";

/** One of a terminal's 16 colours, or `#rrggbb`. */
const Colour = t.union([Count, t.string]);

const Style = t.partial({
  colour: Colour,
  background: Colour,
  bold: t.boolean,
  dim: t.boolean,
  italic: t.boolean,
  underline: t.boolean,
  inverse: t.boolean,
});
type Style = t.TypeOf<typeof Style>;

export const Screen = t.type({
  text: t.string,
  /** In order. `start` and `end` count the text's UTF-16 units. */
  styles: t.readonlyArray(struct({ start: Count, end: Count }, Style.props)),
});
export type Screen = t.TypeOf<typeof Screen>;

/** A longer line wraps, and is joined again when it is read. */
const COLUMNS = 256;

/** Each of these may touch every cell. */
const MOST_SCREEN_ERASURES = 2000;

/** A code, or a control character. A title, a link or an image ends with its line, so that it cannot hide what follows. */
const CODE =
  /\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[\]PX^_k][^\x07\x1b\n]*|\x1b[ -/]*[0-~]?|[\0-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

/** Styles, moves and erasures. Others could repeat a character a billion times, or switch to another screen. */
const DRAWS = /^\x1b(\[[\d;:]{0,64}m|\[[\d;]{0,16}[A-HKfsu]|\[[0-2]?J|[78])$/;

function onlyDrawing(text: string): string {
  let erasures = 0;
  return text.replace(CODE, (code) =>
    DRAWS.test(code) && !(code.endsWith("J") && ++erasures > MOST_SCREEN_ERASURES) ? code : "",
  );
}

const hex = (rgb: number): string => `#${rgb.toString(16).padStart(6, "0")}`;

/** Past the first 16, the palette is a cube of 6 × 6 × 6 colours, and then greys. */
function paletteColour(index: number): number | string {
  if (index < 16) return index;
  if (index >= 232) return hex((8 + 10 * (index - 232)) * 0x010101);
  const levels = [36, 6, 1].map((size) => Math.floor((index - 16) / size) % 6);
  return hex(levels.reduce((rgb, level) => rgb * 256 + (level === 0 ? 0 : 55 + 40 * level), 0));
}

const styleOf = (cell: IBufferCell): Style => ({
  ...(!cell.isFgDefault() && { colour: (cell.isFgRGB() ? hex : paletteColour)(cell.getFgColor()) }),
  ...(!cell.isBgDefault() && { background: (cell.isBgRGB() ? hex : paletteColour)(cell.getBgColor()) }),
  ...(cell.isBold() && { bold: true }),
  ...(cell.isDim() && { dim: true }),
  ...(cell.isItalic() && { italic: true }),
  ...(cell.isUnderline() && { underline: true }),
  ...(cell.isInverse() && { inverse: true }),
});

interface Run {
  text: string;
  readonly style?: Style | undefined;
}

function runsIn(buffer: IBuffer): Run[] {
  const runs: Run[] = [];
  const cell = buffer.getNullCell();
  let lastKey: string | undefined;
  function add(text: string, style?: Style): void {
    const [key, last] = [style ? JSON.stringify(style) : "", runs.at(-1)];
    if (last && key === lastKey) last.text += text;
    else runs.push({ text, style });
    lastKey = key;
  }

  const isBlank = (row: number): boolean => buffer.getLine(row)?.translateToString().trim() === "";
  let [first, rows] = [0, buffer.length];
  while (rows > 0 && isBlank(rows - 1)) rows--;
  while (first < SCREEN_ROWS - 1 && isBlank(first)) first++;
  for (let row = first; row < rows; row++) {
    const line = buffer.getLine(row);
    const length = line?.translateToString(true).length ?? 0;
    for (let [column, read] = [0, 0]; read < length && line?.getCell(column, cell); column += cell.getWidth() || 1) {
      const text = cell.getChars() || " ";
      add(text, cell.isAttributeDefault() ? undefined : styleOf(cell));
      read += text.length;
    }
    const isEnded = row < rows - 1 || buffer.baseY + buffer.cursorY > row;
    if (isEnded && !buffer.getLine(row + 1)?.isWrapped) add("\n");
  }
  return runs;
}

async function draw(output: string): Promise<Run[]> {
  const text = onlyDrawing(output);
  if (!/[\r\x08\x1b]/.test(text)) return [{ text }];
  const { Terminal } = (await import("@xterm/headless")).default;
  const scrollback = text.split("\n").length + Math.ceil(text.length / COLUMNS);
  // Output comes through a pipe, so no driver has put a carriage return before each line feed.
  const options = { cols: COLUMNS, rows: SCREEN_ROWS, scrollback, convertEol: true };
  const terminal = new Terminal({ ...options, allowProposedApi: true, logLevel: "off" });
  try {
    // It starts on the last row, as after a shell's prompt, so that there is room to move up.
    await new Promise<void>((drawn) => terminal.write(`\x1b[${SCREEN_ROWS}H${text}`, drawn));
    return runsIn(terminal.buffer.active);
  } finally {
    terminal.dispose();
  }
}

/** Output as a terminal would show it, with secrets masked. */
export async function screenOf(output: string, known: readonly string[]): Promise<Screen> {
  const runs: Run[] = [];
  // Masked before it is drawn too, since something may be drawn over a token's first half.
  for (const part of maskValues(output, known).split(NEW_SCREEN)) {
    if (runs.at(-1)?.text.match(/[^\n]$/)) runs.push({ text: "\n" });
    for (const run of await draw(part)) runs.push(run);
  }
  const texts = maskAcross(
    runs.map(({ text }) => text),
    (text) => secretSpans(text, known),
  );
  let end = 0;
  const styles = texts.flatMap(({ length }, index) => {
    const style = runs[index]?.style;
    end += length;
    return style && length > 0 ? { start: end - length, end, ...style } : [];
  });
  return { text: texts.join(""), styles };
}
