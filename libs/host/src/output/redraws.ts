// biome-ignore-all lint/suspicious/noControlCharactersInRegex: it is about control characters.

/** The height of the screen that output is drawn on. The cursor cannot go back further. */
export const SCREEN_ROWS = 100;

/** Ends one attempt's output, and the next starts on a new screen. */
export const NEW_SCREEN = "\x1c";

/** A move to a saved place, or to a numbered one with any clearing of the screen around it. */
const JUMP = /\x1b8(?:\x1b7)?|\x1b\[u(?:\x1b\[s)?|(?:\x1b\[[23]J){0,2}\x1b\[[\d;]{0,16}[Hf](?:\x1b\[[23]J){0,2}/;
const CONTROL = new RegExp(String.raw`(${JUMP.source})|[\r\n\x08\x1c]|\x1b\[([\d;]{0,16})([A-Za-ln-z])|\x1b[7Mc]`, "g");
const STYLE = /\x1b\[[\d;:]{0,64}m/g;
const TAKES_NO_ROOM = /\x1b(\[[0-?]{0,64}[@-~]?|\(B?)?|[\0-\x08\x0b-\x1f\udc00-\udfff]/g;

/** These bound the time that each stroke takes. */
const [MOST_STROKES_IN_ROW, MOST_STYLES] = [32, 16];

/** Text may begin in the middle of a line. Until that ends, columns count from here. */
const UNKNOWN_COLUMN = 2 ** 30;
const [END_OF_ROW, END_OF_SCREEN] = [2 ** 31, 2 ** 32];

interface Cursor {
  readonly row: number;
  readonly column: number;
  /** The lowest row so far. */
  readonly bottom: number;
  /** How often it has been sent to a known column. */
  readonly returns: number;
}

/** Text or an erasure, between two moves of the cursor. It fills the columns `from` up to `to`. */
interface Stroke {
  readonly index: number;
  readonly text: string;
  readonly before: Cursor;
  readonly after: Cursor;
  readonly from: number;
  readonly to: number;
  isCovered: boolean;
  /** It is a jump to where the one before it went. */
  isRepeat?: true;
}

/** Nothing for a code that is not followed here. */
function moved({ row, column, bottom, returns }: Cursor, code: string, count: number): Cursor | undefined {
  const above = Math.max(row - count, bottom - SCREEN_ROWS + 1);
  switch (code) {
    case "\n":
      return { row: row + 1, column: 0, bottom: Math.max(bottom, row + 1), returns: returns + 1 };
    case "\r":
    case "G":
      return { row, column: count - 1, bottom, returns: returns + 1 };
    case "F":
      return { row: above, column: 0, bottom, returns: returns + 1 };
    case "A":
      return { row: above, column, bottom, returns };
    case "B":
      return row + count > bottom ? undefined : { row: row + count, column, bottom, returns };
    case "\b":
    case "D":
      // Further left may be the edge of the screen.
      if (column >= UNKNOWN_COLUMN && column - count < UNKNOWN_COLUMN) return undefined;
      return { row, column: Math.max(0, column - count), bottom, returns };
    default:
      return undefined;
  }
}

const step = (by: number, back: string, on: string): string =>
  by === 0 ? "" : `\x1b[${Math.abs(by)}${by < 0 ? back : on}`;

function path(from: Cursor, to: Cursor): string {
  const grows = to.bottom > from.bottom;
  const vertical = grows
    ? "\n".repeat(to.bottom - from.row) + step(to.row - to.bottom, "A", "B")
    : step(to.row - from.row, "A", "B");
  return to.returns === from.returns
    ? vertical + step(to.column - from.column, "D", "C")
    : `${vertical}\r${step(to.column, "D", "C")}`;
}

function strokesIn(text: string): Stroke[] {
  const visible = new Map<number, Stroke[]>();
  let cursor: Cursor = { row: 0, column: UNKNOWN_COLUMN, bottom: 0, returns: 0 };
  /** Above this row may be the top of the screen. */
  let top = 0;
  /** The latest jump, while its place is known. `lowest` is the last row that can be reached without moving that place. */
  let landing: { readonly jump: string; readonly cursor: Cursor; readonly lowest: number } | undefined;
  const edge = (index: number): Stroke => ({
    index,
    text: "",
    before: cursor,
    after: cursor,
    from: 0,
    to: 0,
    isCovered: false,
  });
  const strokes = [edge(0)];

  function cover(row: number, from: number, to: number): Stroke[] {
    const earlier = visible.get(row) ?? [];
    for (const stroke of earlier) stroke.isCovered ||= from <= stroke.from && stroke.to <= to;
    return earlier.filter(({ isCovered }) => !isCovered).slice(-MOST_STROKES_IN_ROW);
  }
  function draw(index: number, drawn: string, from: number, to: number, after = cursor): void {
    const stroke = { index, text: drawn, before: cursor, after, from, to, isCovered: false };
    strokes.push(stroke);
    // What comes first may be the end of a code, so it stays.
    if (index > 0) visible.set(cursor.row, [...cover(cursor.row, from, to), stroke]);
    cursor = after;
  }
  function clearFrom(first: number): void {
    for (let row = first; row <= cursor.bottom; row++) cover(row, 0, END_OF_SCREEN);
  }
  function jumpAgain(index: number, jump: string, { row, column }: Cursor): void {
    if (jump.includes("2J")) clearFrom(row);
    // Any column will do before a jump, and the first is always known.
    const before = { ...cursor, column: 0, returns: cursor.returns + 1 };
    cursor = { ...before, row, column };
    strokes.push({ ...edge(index), text: jump, before, isRepeat: true });
  }
  function print(start: number, end: number): void {
    if (start === end) return;
    const printed = text.slice(start, end);
    // The width of what comes first is unknown, so columns count from its end.
    const column = cursor.column + (start === 0 ? 0 : printed.replace(TAKES_NO_ROOM, "").length);
    draw(start, printed, cursor.column, column, { ...cursor, column });
  }

  let end = 0;
  for (const { 0: whole, 1: jump, 2: parameter = "", 3: code = whole, index } of text.matchAll(CONTROL)) {
    print(end, index);
    end = index + whole.length;
    const count = Number(parameter);
    const next = Number.isNaN(count) ? undefined : moved(cursor, code, count || 1);
    if (next && next.row >= top) {
      cursor = next;
    } else if (code === "K" && (count === 0 || count === 2)) {
      draw(index, whole, count === 0 ? cursor.column : 0, END_OF_ROW);
    } else if (code === "J" && count === 0) {
      clearFrom(cursor.row + 1);
      draw(index, whole, cursor.column, END_OF_SCREEN);
    } else if (whole === landing?.jump && cursor.bottom <= landing.lowest) {
      jumpAgain(index, whole, landing.cursor);
    } else {
      // The cursor may now be anywhere, so nothing before this is known to be covered later.
      draw(index, whole, 0, -1, { ...cursor, column: UNKNOWN_COLUMN, bottom: cursor.row });
      top = cursor.row;
      visible.clear();
      const screenRow = Number(jump?.match(/\[(\d*)[\d;]*[Hf]/)?.[1]) || 1;
      landing = jump === undefined ? undefined : { jump, cursor, lowest: top + SCREEN_ROWS - screenRow };
    }
  }
  print(end, text.length);
  // A jump is needless if nothing stays of what was drawn between it and the next.
  const staying = strokes.filter(({ isCovered }) => !isCovered);
  for (const [place, stroke] of staying.entries())
    stroke.isCovered = !!(stroke.isRepeat && staying[place + 1]?.isRepeat);
  return [...strokes, edge(text.length)];
}

/** Whether the text may draw over itself. */
export const hasRedraws = (text: string): boolean => /\r(?!\n)|\x08|\x1b\[\d*[ADFG]/.test(text) || JUMP.test(text);

/**
 * Drops what is later drawn over, such as all but the last state of a progress bar. A terminal shows the result as it
 * would show the text, and is left in the same state, so any piece of a stream may be given.
 */
export function withoutRedraws(text: string): string {
  if (!hasRedraws(text)) return text;
  let kept = "";
  const [first, ...strokes] = strokesIn(text);
  let last = first as Stroke;
  /** Of the covered strokes since `last`, since a colour lasts beyond its text. */
  let styles: string[] | undefined;
  for (const stroke of strokes) {
    if (stroke.isCovered) {
      styles ??= [];
      for (const style of stroke.text.match(STYLE) ?? []) {
        styles = [...styles.filter((other) => other !== style).slice(-MOST_STYLES), style];
      }
      continue;
    }
    const between = text.slice(last.index + last.text.length, stroke.index);
    kept += (styles ? styles.join("") + path(last.after, stroke.before) : between) + stroke.text;
    [last, styles] = [stroke, undefined];
  }
  return kept;
}
