import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { TenureError } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { inMiB, LIMITS, TOO_DEEP } from "../limits.ts";
import { codeOf, placeOf, refusal, unreadable } from "../refusals.ts";
import type { Reader } from "./readers.ts";

/** The keys and list positions that lead to a value. */
export type Path = readonly (string | number)[];

const MOST_PROBLEMS = 10;

const formatPath = (path: Path): string =>
  path
    .map((step, i) => (/^\d+$/.test(String(step)) ? `[${step}]` : `${i > 0 ? "." : ""}${String(step).slice(0, 60)}`))
    .join("");

/** Aliases can repeat a part without end, so the walk itself stops at the limit. */
function oversize(root: unknown): string | undefined {
  let room = LIMITS.documentBytes;
  const walk = (value: unknown, depth: number): string | undefined => {
    room -= typeof value === "string" ? value.length + 2 : 2;
    if (room < 0) return `This expands to more than ${inMiB(LIMITS.documentBytes)}. Move samples to a dataset file.`;
    if (typeof value !== "object" || value === null) return undefined;
    if (depth >= LIMITS.nesting) return TOO_DEEP;
    for (const [key, child] of Object.entries(value)) {
      room -= Array.isArray(value) ? 0 : key.length;
      const problem = walk(child, depth + 1);
      if (problem !== undefined) return problem;
    }
    return undefined;
  };
  return walk(root, 0);
}

/** A value that knows the line of each of its parts, so that a refusal can point there. */
export class LocatedDocument {
  readonly #file: string;
  readonly #lineOf: (path: Path) => number | undefined;
  readonly #value: unknown;

  constructor(file: string, value: unknown, lineOf: (path: Path) => number | undefined = () => undefined) {
    const problem = oversize(value);
    if (problem !== undefined) throw refusal(file, undefined, problem);
    this.#file = file;
    this.#lineOf = lineOf;
    this.#value = value;
  }

  /** The value as `reader` reads it. Otherwise it throws, with a line for each problem. */
  decode<A>(reader: Reader<A>): A {
    const read = reader.decode(this.#value);
    if (E.isRight(read)) return read.right;
    const problems = read.left.slice(0, MOST_PROBLEMS).map(({ context, message = "" }) =>
      this.#describe(
        context.map(({ key }) => key),
        message,
      ),
    );
    throw new TenureError("input", problems.join("\n"));
  }

  has(path: Path): boolean {
    const step = (value: unknown, key: string | number): unknown =>
      (value as Record<string, unknown> | undefined)?.[key];
    return path.reduce(step, this.#value) !== undefined;
  }

  refusal(path: Path, message: string): TenureError {
    return new TenureError("input", this.#describe(path, message));
  }

  #describe(path: Path, message: string): string {
    return [placeOf(this.#file, this.#lineOf(path)), formatPath(path), message].filter(Boolean).join(": ");
  }
}

async function readText(file: string): Promise<string> {
  try {
    const bytes = await buffer(createReadStream(file, { end: LIMITS.documentBytes }));
    if (bytes.length <= LIMITS.documentBytes) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (thrown) {
    if (codeOf(thrown) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw unreadable(file, thrown);
    throw refusal(file, undefined, "This is not UTF-8 text. Save it as UTF-8.");
  }
  throw refusal(file, undefined, `This is larger than ${inMiB(LIMITS.documentBytes)}. Move samples to a dataset file.`);
}

/** Reads a YAML or JSON file. */
export async function readDocument(file: string): Promise<LocatedDocument> {
  const [text, { parseYaml }] = await Promise.all([readText(file), import("./yaml.ts")]);
  const { value, lineOf } = parseYaml(file, text);
  return new LocatedDocument(file, value, lineOf);
}
