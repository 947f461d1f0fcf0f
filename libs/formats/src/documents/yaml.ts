import { messageOf } from "@tenure/contracts";
import {
  Composer,
  CST,
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type YAMLError,
} from "yaml";
import { LIMITS, TOO_DEEP } from "../limits.ts";
import { pastingAdvice, quote, refusal } from "../refusals.ts";
import { Numeral } from "./readers.ts";

type Steps = readonly (string | number)[];

const QUOTE_IT = 'Check the indentation, and put text that holds ": " or starts with "{{" in quotes.';
const ADVICE: Readonly<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  UNEXPECTED_TOKEN: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: 'Look for a key that is not followed by ": ".',
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Put a regular expression in single quotes, or double each backslash.",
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

type Refuse = (offset: number | undefined, message: string) => Error;

/** Feeds the parser by hand, to stop it at a limit and not after a whole file of brackets. */
function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    // The stack also holds the document, and the scalar that is being read.
    if (parser.stack.length > LIMITS.nesting + 2) throw refuse(parser.offset, TOO_DEEP);
    if (CST.tokenType(lexeme) === "alias" && ++aliases > LIMITS.aliases) {
      throw refuse(parser.offset, `There are more than ${LIMITS.aliases} aliases. Move samples to a dataset file.`);
    }
  }
  yield* parser.end();
}

function explain({ code, message }: YAMLError, line: string): string {
  if (/^[\s-]*\u00a0|:\u00a0/.test(line)) return "This line has a no-break space. Type a plain space in its place.";
  return pastingAdvice(line) ?? `${message.slice(0, 200)}. ${ADVICE[code] ?? ""}`.trim();
}

/** Refuses the first fault that lies before the offset `trustedUpTo`. */
function compose(text: string, lines: LineCounter, refuse: Refuse, trustedUpTo = Infinity): Document {
  // The parser's own check for repeated keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [document = new Document(), second] = composer.compose(tokensOf(text, lines, refuse), true, text.length);
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (error && error.pos[0] < trustedUpTo) {
    const { line } = lines.linePos(error.pos[0]);
    throw refuse(error.pos[0], explain(error, text.slice(lines.lineStarts[line - 1], lines.lineStarts[line])));
  }
  if (second) throw refuse(second.range[0], "A second document starts here. Remove the `---`.");
  return document;
}

const OPENING_LENGTH = 16_384;

/** A large file that is no YAML at all shows it early, and collecting all its faults would take many seconds. */
function checkOpening(file: string, text: string): void {
  if (text.length <= 2 * OPENING_LENGTH) return;
  const lines = new LineCounter();
  const opening = text.slice(0, text.lastIndexOf("\n", OPENING_LENGTH) + 1);
  // A fault near the cut may come from the cut.
  compose(
    opening,
    lines,
    (offset = 0, message) => refusal(file, lines.linePos(offset).line, message),
    opening.length / 2,
  );
}

/** JSON is YAML too, so one parser reads both and knows their lines. */
export function parseYaml(file: string, typed: string): { value: unknown; lineOf: (path: Steps) => number } {
  const lines = new LineCounter();
  const lineAt = (offset = 0): number => lines.linePos(offset).line;
  const refuse: Refuse = (offset, message) => refusal(file, lineAt(offset), message);
  const text = typed.replace(/\r\n?/g, "\n");
  checkOpening(file, text);
  const document = compose(text, lines, refuse);
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        const start = startOf(key) ?? startOf(map);
        if (!isScalar(key)) throw refuse(start, 'Put text that starts with "{{" in quotes.');
        if (seen.has(String(key))) throw refuse(start, `The key ${quote(String(key))} is given twice. Remove one.`);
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
