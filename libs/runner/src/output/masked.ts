// biome-ignore-all lint/suspicious/noControlCharactersInRegex: it is about control characters.
import { maskAcross, spansOfWords, spellingsOf } from "@tenure/contracts";

/** A program that colours its output may put these inside a secret, as `grep --color` does. */
const CODE = /(\x1b\[[0-?]{0,64}[@-~]|\x1b\(B)/;
const UNFINISHED_CODE = /\x1b(\[[0-?]{0,64}|\()?$/;

const MOST_HELD_BYTES = 256 * 1024;

/** A shorter line of a secret, such as `}`, would also match innocent text. */
const SHORTEST_LINE = 20;

/** One character for each byte, so that output that is not UTF-8 is kept as it was. */
const asBytes = (data: string | Uint8Array): string => Buffer.from(data).toString("latin1");

/** Where the text ends with the first part of a word, or else its length. */
function startOfUnfinished(text: string, word: string): number {
  const first = word.charAt(0);
  let at = text.indexOf(first, text.length - word.length + 1);
  while (at >= 0 && !word.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}

/** Where the character `index` of the text without its codes is. Every second piece is a code. */
function indexAmong(pieces: readonly string[], index: number): number {
  let [plain, codes] = [0, 0];
  for (const [place, { length }] of pieces.entries()) {
    if (place % 2 === 1) codes += length;
    else if (plain + length > index) break;
    else plain += length;
  }
  return index + codes;
}

const textsOf = (pieces: readonly string[]): string[] => pieces.filter((_, place) => place % 2 === 0);

/** Masks secrets in a stream of bytes. It holds back only what may turn out to be the start of one. */
export class SecretFilter {
  private readonly words: readonly string[];
  private held = "";

  constructor(secrets: readonly string[]) {
    const lines = secrets.flatMap((secret) => secret.split(/\r?\n/)).filter(({ length }) => length >= SHORTEST_LINE);
    this.words = spellingsOf([...secrets, ...lines]).map(asBytes);
  }

  take(chunk: Uint8Array): Uint8Array {
    if (this.words.length === 0) return chunk;
    const text = this.held + asBytes(chunk);
    const settled = this.settledLengthOf(text);
    const end = text.length - settled > MOST_HELD_BYTES ? text.length : settled;
    this.held = text.slice(end);
    return this.masked(text.slice(0, end));
  }

  /** What was held back. */
  end(): Uint8Array {
    const { held } = this;
    this.held = "";
    return this.masked(held);
  }

  private settledLengthOf(text: string): number {
    const pieces = text.replace(UNFINISHED_CODE, "").split(CODE);
    const plain = textsOf(pieces).join("");
    let end = this.words.reduce((least, word) => Math.min(least, startOfUnfinished(plain, word)), plain.length);
    for (const [from, to] of spansOfWords(plain, this.words).sort(([a], [b]) => b - a)) {
      if (from < end && end < to) end = from;
    }
    return indexAmong(pieces, end);
  }

  private masked(text: string): Uint8Array {
    const pieces = text.split(CODE);
    const texts = maskAcross(textsOf(pieces), (plain) => spansOfWords(plain, this.words));
    return Buffer.from(texts.map((each, place) => each + (pieces[2 * place + 1] ?? "")).join(""), "latin1");
  }
}
