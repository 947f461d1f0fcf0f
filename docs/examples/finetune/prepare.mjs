// Writes the data for a toy model, which learns to turn Celsius into Fahrenheit.
import { mkdirSync, writeFileSync } from "node:fs";

const rows = Array.from({ length: 40 }, (_, index) => ({ celsius: 5 * index - 100, fahrenheit: 9 * index - 148 }));
const splits = { train: rows.filter((_, index) => index % 4 > 0), test: rows.filter((_, index) => index % 4 === 0) };

mkdirSync("data", { recursive: true });
for (const [name, split] of Object.entries(splits)) {
  writeFileSync(`data/${name}.jsonl`, split.map((row) => JSON.stringify(row)).join("\n"));
  console.log(`${split.length} rows in data/${name}.jsonl`);
}
