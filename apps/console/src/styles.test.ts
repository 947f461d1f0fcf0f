import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

test("no two style sheets define the same class, since all are loaded with every view", () => {
  const sheets = readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith(".css"));
  const classes = sheets.flatMap((name) => [
    ...new Set(readFileSync(join(import.meta.dirname, name), "utf8").match(/^\.[\w-]+(?=( \{|,)$)/gm)),
  ]);
  expect(classes).toContain(".card");
  expect(classes.filter((name, index) => classes.indexOf(name) < index)).toEqual([]);
});
