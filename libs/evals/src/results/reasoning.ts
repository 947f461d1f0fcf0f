import * as E from "fp-ts/lib/Either.js";
import * as J from "fp-ts/lib/Json.js";

interface Delimiters {
  readonly open: string;
  readonly close: string;
  /** An ordinary word, which a document may also use as a tag. It counts only at the start of a response. */
  readonly onlyFirst?: boolean;
}

const element = (name: string): Delimiters => ({ open: `<${name}>`, close: `</${name}>` });

/** How models mark their reasoning when the server does not put it in a field of its own. */
const DELIMITERS: readonly Delimiters[] = [
  ...["think", "thinking", "thought", "seed:think"].map(element),
  ...["reasoning", "scratchpad"].map((name) => ({ ...element(name), onlyFirst: true })),
  { open: "[think]", close: "[/think]" },
  { open: "◁think▷", close: "◁/think▷" },
  { open: "<|begin_of_thought|>", close: "<|end_of_thought|>" },
  { open: "<|start_thinking|>", close: "<|end_thinking|>" },
  { open: "<|channel>thought", close: "<channel|>" },
  { open: "<|channel|>analysis<|message|>", close: "<|channel|>final<|message|>" },
];

const FENCE = "```";
const TAGS = DELIMITERS.flatMap(({ open, close }) => [open, close]).map((tag) => tag.replace(/[[\]|]/g, "\\$&"));
const TOKEN = new RegExp([FENCE, ...TAGS].join("|"), "gi");

/** Control tokens that the same models put around the answer. */
const FRAMING = /<\|(?:(?:begin|end)_of_solution|(?:start|end)_response|end|return)\|>|<\|start\|>assistant/gi;

const isQuoted = (text: string, start: number, end: number): boolean =>
  /^(["'`])\1$/.test(`${text[start - 1] ?? ""}${text[end] ?? ""}`);

export interface Split {
  readonly answer: string;
  readonly reasoning: string;
  /** The text ends inside its reasoning. */
  readonly unfinished: boolean;
}

/**
 * Parts a text into its reasoning and its answer. A closing tag alone ends reasoning that the prompt's template opened.
 * A tag in quotes, in code or in a JSON value is part of the answer.
 */
export function splitReasoning(text: string, isCutOff = false): Split {
  if (text.search(TOKEN) < 0) return { answer: text, reasoning: "", unfinished: false };
  const thoughts: string[] = [];
  let answer = "";
  let from = 0;
  let inside: { readonly delimiters: Delimiters; readonly start: number; readonly end: number } | undefined;
  let isInCode = false;
  let hasOpened = false;

  for (const { 0: written, index: start } of text.matchAll(TOKEN)) {
    const [token, end] = [written.toLowerCase(), start + written.length];
    const opened = DELIMITERS.find(({ open }) => open === token);
    const closed = DELIMITERS.find(({ close }) => close === token);
    if (inside) {
      if (closed !== inside.delimiters) continue;
      answer += text.slice(from, inside.start);
      thoughts.push(text.slice(inside.end, start));
      [from, inside] = [end, undefined];
    } else if (token === FENCE) {
      isInCode = !isInCode;
    } else if (opened) {
      hasOpened = true;
      const isMisplaced = opened.onlyFirst && text.slice(from, start).trim() !== "";
      if (!isInCode && !isMisplaced && !isQuoted(text, start, end)) inside = { delimiters: opened, start, end };
    } else if (!closed?.onlyFirst && !(isInCode && hasOpened) && !isQuoted(text, start, end)) {
      thoughts.push(answer + text.slice(from, start));
      [answer, from, isInCode, hasOpened] = ["", end, false, true];
    }
  }

  // A tag that opens in the middle of a sentence and never closes is only being talked about.
  const before = text.slice(from, inside?.start);
  const unfinished = inside !== undefined && (isCutOff || /(?:^|\n)[ \t]*$/.test(before.slice(-80)));
  if (inside && unfinished) thoughts.push(text.slice(inside.end));
  if (thoughts.length === 0 || E.isRight(J.parse(text))) return { answer: text, reasoning: "", unfinished: false };
  const tidy = (part: string): string => part.replace(FRAMING, "").trim();
  return {
    answer: tidy(answer + (unfinished ? before : text.slice(from))),
    reasoning: thoughts.map(tidy).filter(Boolean).join("\n\n"),
    unfinished,
  };
}

/** Whether the text closes reasoning that it never opened. */
export function beginsInReasoning(text: string): boolean {
  const first = [...text.matchAll(TOKEN)].map(([token]) => token.toLowerCase()).find((token) => token !== FENCE);
  return DELIMITERS.some(({ close }) => close === first) && splitReasoning(text).answer !== text;
}

/** Whether a prompt ends with an opening tag, so that the response begins inside its reasoning. */
export function opensReasoning(prompt: string): boolean {
  const end = prompt.trimEnd().toLowerCase();
  return DELIMITERS.some(({ open }) => end.endsWith(open));
}
