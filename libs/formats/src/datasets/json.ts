import { JSONParser, TokenType } from "@streamparser/json";
import { messageOf, TenureError } from "@tenure/contracts";
import { LIMITS, TOO_DEEP } from "../limits.ts";
import { pastingAdvice, refusal } from "../refusals.ts";
import { jsonRow, type Row, type RowReader, TOO_LARGE } from "./rows.ts";

const NOT_A_LIST = "A JSON dataset is one list of rows: [{…}, {…}]. For an object on each line, set `format: jsonl`.";

export const jsonRows: RowReader = async function* (text, path) {
  const parser = new JSONParser({ paths: ["$.*"], keepStack: false, stringBufferSize: 65_536 });
  const rows: Row[] = [];
  let line = 1;
  let depth = 0;
  const row = { line, length: 0 };
  parser.onToken = ({ token }): void => {
    if (depth === 0 && token !== TokenType.LEFT_BRACKET) throw refusal(path, line, NOT_A_LIST);
    if (depth === 1) Object.assign(row, { line, length: 0 });
    if (token === TokenType.LEFT_BRACKET || token === TokenType.LEFT_BRACE) depth += 1;
    if (token === TokenType.RIGHT_BRACKET || token === TokenType.RIGHT_BRACE) depth -= 1;
    if (depth > LIMITS.nesting + 1) throw refusal(path, line, TOO_DEEP);
  };
  parser.onValue = ({ value }): void => void rows.push(jsonRow(value, path, row.line));

  for await (const chunk of text) {
    // The parser counts no lines, so it gets one at a time.
    for (const piece of chunk.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      try {
        parser.write(piece);
      } catch (thrown) {
        if (thrown instanceof TenureError) throw thrown;
        const cause = messageOf(thrown)
          .replace(/ (at (chunk )?position|in state) .*/, "")
          .replace(/[A-Z_]+ \((.*)\)/, "$1")
          .slice(0, 200);
        const advice = `This is not JSON: ${cause}. Look for a stray comma or a missing quote.`;
        throw refusal(path, line, pastingAdvice(piece) ?? advice);
      }
      row.length += piece.length;
      if (piece.endsWith("\n")) line += 1;
    }
    if (row.length > LIMITS.rowBytes)
      throw refusal(path, row.line, `${TOO_LARGE} Look for a missing quote or bracket.`);
    yield rows.splice(0);
  }
  if (depth > 0) throw refusal(path, line, "The file ends inside its list. Was it cut short?");
};
