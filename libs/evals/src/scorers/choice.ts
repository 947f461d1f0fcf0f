import * as E from "fp-ts/lib/Either.js";
import type { ChoiceScorer } from "../suite/index.ts";
import { acceptedAnswers, eitherOf, NOTHING_EXPECTED } from "./accepted.ts";
import { escapePattern } from "./patterns.ts";
import { type Answered, quoted, unscored, type Verdict, verdictOf } from "./verdict.ts";

const LETTERS = [..."ABCDEFGHIJ"];

const labelFor = (text: string, labels: readonly string[]): string | undefined => {
  const bare = text.length > 200 ? "" : text.replace(/^[\s([*"'`]+|[\s)\]*"'`.:!]+$/g, "").toLowerCase();
  return labels.find((label) => label.toLowerCase() === bare);
};

/** The label that a response chooses, from its clearest sign of a choice. Hedging between two chooses neither. */
function chosen(response: string, labels: readonly string[]): string | undefined {
  const alone = labelFor(response, labels);
  if (alone !== undefined) return alone;
  const text = response.replace(/[*_`$]|\\text(?:bf)?/g, "").trim();
  const longestFirst = labels.toSorted((a, b) => b.length - a.length).map(escapePattern);
  const label = String.raw`(?<![\p{L}\d'’-]|\p{L}\.)(${longestFirst.join("|")})(?![\p{L}\d'’-]|\.[\p{L}\d])`;
  const all = (pattern: string, flags = ""): RegExpExecArray[] => [...text.matchAll(new RegExp(pattern, `gu${flags}`))];
  /** "A" and "I" are also words, as is a lower-case "a". A single letter before a word must be clearly a label. */
  const isLabel = (match: RegExpExecArray): boolean => {
    const [written = "", after = ""] = [match[1], text.slice(match.index + match[0].length).slice(0, 12)];
    return !(/^[aAiI]$/.test(written) && /^ (?!(?:is|because|since|as|and|or)\b)\p{Ll}/u.test(after));
  };

  const lead = String.raw`(?:(?:answer|choice|option)(?: is| would be|:| =)|\\boxed)[\s:([{"']{0,8}(?:option |choice )?`;
  const hedge = String.raw`(?=([)\]]?(?:,| or| and|/) ?\(?${label}(?! \p{Ll}))?)`;
  const stated = all(`${lead}${label}${hedge}`, "i").filter(isLabel).at(-1);
  if (stated) return stated[2] === undefined ? labelFor(stated[1] ?? "", labels) : undefined;

  const only = (matches: readonly RegExpExecArray[]): string | undefined => {
    const distinct = new Set(matches.map((match) => labelFor(match[1] ?? "", labels)));
    return distinct.size === 1 ? [...distinct][0] : undefined;
  };
  const headings = all(String.raw`^\(?${label}(?:[).:]|$)(?! (?:or|and) )`, "im");
  const wordLabels = labels.every((each) => each.length > 1);
  return headings.length > 0 ? only(headings) : only(all(label, wordLabels ? "i" : "").filter(isLabel));
}

/** The labels that these answers stand for, or why they stand for none. */
export function wantedLabels(
  { choices = LETTERS }: ChoiceScorer,
  answers: readonly string[],
): E.Either<string, string[]> {
  const wanted = answers.flatMap((answer) => labelFor(answer, choices) ?? []);
  if (wanted.length > 0) return E.right(wanted);
  return E.left(
    `The expected ${eitherOf(answers.map(quoted))} is not one of ${choices.join(", ")}. Set the scorer's \`choices\`.`,
  );
}

export function scoreChoice(scorer: ChoiceScorer, answered: Answered): Verdict {
  const answers = acceptedAnswers(scorer.value, answered);
  if (answers.length === 0) return unscored(NOTHING_EXPECTED);
  const wanted = wantedLabels(scorer, answers);
  if (E.isLeft(wanted)) return unscored(wanted.left);
  const got = chosen(answered.reply.text, scorer.choices ?? LETTERS);
  if (got !== undefined && wanted.right.includes(got)) return verdictOf(true, `Chose ${got}.`);
  return verdictOf(false, `Expected ${eitherOf(wanted.right)}, got ${got ?? "no single choice"}.`);
}
