import { diffLines, diffWordsWithSpace } from "diff";

export interface Piece {
  readonly text: string;
  readonly differs: boolean;
}

/** The work grows with the square of this. Texts that differ in more words are compared by line. */
const BOUND = { maxEditLength: 1000 };

/** Joins neighbours, and marks the blank between two marked words, so that a changed phrase is one piece. */
function joined(pieces: readonly Piece[]): Piece[] {
  const all: Piece[] = [];
  for (const [index, piece] of pieces.entries()) {
    const last = all.at(-1);
    const differs = piece.differs || (piece.text.trim() === "" && !!last?.differs && !!pieces[index + 1]?.differs);
    if (last?.differs === differs) all[all.length - 1] = { text: last.text + piece.text, differs };
    else all.push({ text: piece.text, differs });
  }
  return all;
}

/** Both texts in full, in pieces that say whether the other text lacks them. */
export function differencesOf(before: string, after: string): readonly [Piece[], Piece[]] {
  const changes = diffWordsWithSpace(before, after, BOUND) ?? diffLines(before, after, BOUND);
  if (changes === undefined) return [[{ text: before, differs: true }], [{ text: after, differs: true }]];
  const without = (other: "added" | "removed"): Piece[] =>
    joined(changes.flatMap((each) => (each[other] ? [] : { text: each.value, differs: each.added || each.removed })));
  return [without("added"), without("removed")];
}
