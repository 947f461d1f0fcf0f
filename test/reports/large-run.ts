// Writes a report of COUNT answers of 500 KB to stdout: large-run FORMAT COUNT.
import { pipeline } from "node:stream/promises";
import { renderReport } from "@tenure/reports";
import { caseRow, summaryOf } from "@tenure/reports/fixture";

const [format, count] = process.argv.slice(2);

function* rows() {
  for (let sample = 1; sample <= Number(count); sample++) {
    yield caseRow(sample, "failed", {
      response: Buffer.alloc(500_000, `Answer ${sample} goes on and on. `).toString(),
    });
  }
}

await pipeline(renderReport(format, summaryOf(rows()), rows()), process.stdout);
