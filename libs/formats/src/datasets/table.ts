import { plural } from "@tenure/contracts";
import type { TableLayout } from "@tenure/evals/suite";
import { LIMITS } from "../limits.ts";
import { isFence, quote, refusal } from "../refusals.ts";
import { isBlank, recordsOf } from "./records.ts";
import type { Row, RowReader } from "./rows.ts";

/** The header of a file with `columns`, or one repeated where two files were joined. */
const isHeader = (cells: readonly string[], columns: readonly string[]): boolean =>
  columns.length > 1 && columns.every((name, index) => cells[index]?.trim().toLowerCase() === name.toLowerCase());

export const tableRows = (layout: TableLayout): RowReader =>
  async function* (text, path) {
    const { columns, delimiter, fromLine } = layout;
    for await (const records of recordsOf(text, path, layout)) {
      yield records.flatMap(({ cells, line }): Row[] => {
        if (line < fromLine || isHeader(cells, columns) || (cells.length === 1 && isFence(cells[0] ?? ""))) return [];
        if (!cells.slice(columns.length).every(isBlank)) {
          const found = cells.length > LIMITS.columns ? `over ${LIMITS.columns}` : cells.length;
          const counts = `This row has ${found} cells, but the file has ${plural(columns.length, "column")}.`;
          throw refusal(path, line, `${counts} Put a cell that holds ${quote(delimiter)} in quotes.`);
        }
        // A short row lacks its last fields, which is refused where one is needed.
        const named = columns.slice(0, cells.length).map((name, index) => [name, cells[index]]);
        return [{ fields: Object.fromEntries(named.filter(([name]) => name !== "")), line }];
      });
    }
  };
