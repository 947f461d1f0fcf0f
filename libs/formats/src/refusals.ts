import { messageOf, TenureError } from "@tenure/contracts";
import { distance } from "fastest-levenshtein";

export const placeOf = (file: string, line?: number): string => (line === undefined ? file : `${file}:${line}`);

export const refusal = (file: string, line: number | undefined, message: string): TenureError =>
  new TenureError("input", `${placeOf(file, line)}: ${message}`);

export const quote = (text: string): string => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export const listed = (names: readonly string[]): string =>
  [...names.slice(0, 25).map((name) => name.slice(0, 60)), ...(names.length > 25 ? ["…"] : [])].join(", ");

const squeezed = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[-_ ]/g, "");

/** The known name that `typed` is probably a slip for. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const wanted = squeezed(typed);
  const [best] = known
    .map((name) => ({ name, gap: distance(wanted, squeezed(name)) }))
    .filter(({ name, gap }) => gap <= Math.max(1, Math.round(wanted.length / 3)) || squeezed(name).startsWith(wanted))
    .sort((a, b) => a.gap - b.gap);
  return best?.name;
}

/** "Did you mean …?", or else `lead` and the list. */
export function suggestion(typed: string, known: readonly string[], lead: string): string {
  const near = nearest(typed, known);
  return near === undefined ? `${lead} ${listed(known) || "none"}.` : `Did you mean ${quote(near)}?`;
}

export const isFence = (line: string): boolean => /^```\w*$/.test(line.trim());

/** What is wrong with a line that came along when a file was pasted from a chat or a web page. */
export function pastingAdvice(line: string): string | undefined {
  if (isFence(line)) return "This line is a Markdown code fence. Remove it.";
  return /^\s*\/[/*]/.test(line) ? "This format has no such comments. Remove this one." : undefined;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "There is no such file. Check the path.",
  ENOTDIR: "There is no such file. Check the path.",
  EACCES: "You may not read this file. Check its permissions.",
  EISDIR: "This is a folder. Name a file in it.",
};

export const codeOf = (thrown: unknown): string => String((thrown as NodeJS.ErrnoException | undefined)?.code);

export const unreadable = (file: string, thrown: unknown): TenureError =>
  thrown instanceof TenureError ? thrown : refusal(file, undefined, CAUSES[codeOf(thrown)] ?? messageOf(thrown));
