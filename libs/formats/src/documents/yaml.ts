import { messageOf } from "@tenure/contracts";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { TOO_DEEP } from "../limits.ts";
import { quote, refusal } from "../refusals.ts";
import { Numeral } from "./readers.ts";

type Steps = readonly (string | number)[];

const QUOTE_IT = 'Check the indentation, and put text that holds ": " or starts with "{{" in quotes.';
const ADVICE: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  UNEXPECTED_TOKEN: QUOTE_IT,
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Put a regular expression in single quotes, or double each backslash.",
};
const REWORDED: Readonly<Record<string, string>> = {
  RESOURCE_EXHAUSTION: TOO_DEEP,
  MULTIPLE_DOCS: "A second document starts here. Remove the `---`.",
};

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: Steps): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** JSON is YAML too, so one parser reads both and knows their lines. */
export function parseYaml(file: string, text: string): { value: unknown; lineOf: (path: Steps) => number } {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  // The parser's own check for repeated keys takes quadratic time.
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), options);
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (error) {
    const message = REWORDED[error.code] ?? `${error.message.slice(0, 200)}. ${ADVICE[error.code] ?? ""}`.trim();
    throw refusal(file, lineAt(error.pos[0]), message);
  }
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        const refuse = (message: string): Error => refusal(file, lineAt(startOf(key) ?? startOf(map)), message);
        if (!isScalar(key)) throw refuse('Put text that starts with "{{" in quotes.');
        if (seen.has(String(key))) throw refuse(`The key ${quote(String(key))} is given twice. Remove one.`);
        seen.add(String(key));
      }
    },
    Scalar(role, scalar) {
      const { value, source = "" } = scalar;
      if (role === "key" || typeof value !== "number" || String(value) === source) return;
      scalar.value = Number.isFinite(value) ? new Numeral(value, source) : source;
    },
  });
  try {
    return { value: document.toJS({ maxAliasCount: 10_000 }), lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (thrown) {
    throw refusal(file, undefined, `${messageOf(thrown)}. Check its anchors and aliases.`);
  }
}
