import { messageOf } from "@tenure/contracts";
import { LIMITS } from "../limits.ts";
import { pastingAdvice, refusal } from "../refusals.ts";
import { jsonRow, type Row, type RowReader, TOO_LARGE } from "./rows.ts";

function parseLine(text: string, path: string, line: number): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    const advice = "Write one whole object on each line, or set `format: json` for a list of rows.";
    throw refusal(path, line, pastingAdvice(text) ?? `This line is not JSON: ${messageOf(thrown)}. ${advice}`);
  }
}

export const jsonlRows: RowReader = async function* (text, path) {
  let line = 0;
  const rowsOf = (lines: readonly string[]): Row[] =>
    lines.flatMap((each) => {
      line += 1;
      // Trimming also drops the byte-order mark that joined files have in the middle.
      const trimmed = each.trim();
      return trimmed === "" ? [] : [jsonRow(parseLine(trimmed, path, line), path, line)];
    });

  // Node's readline would buffer a line of any length.
  let unfinished = "";
  let isAfterReturn = false;
  for await (const chunk of text) {
    // A CRLF may lie across two chunks.
    const lines = (isAfterReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
    isAfterReturn = chunk.endsWith("\r");
    lines[0] = unfinished + lines[0];
    if (lines[0].length > LIMITS.rowBytes) throw refusal(path, line + 1, `${TOO_LARGE} Write one object on each line.`);
    unfinished = lines.pop() ?? "";
    yield rowsOf(lines);
  }
  yield rowsOf([unfinished]);
};
