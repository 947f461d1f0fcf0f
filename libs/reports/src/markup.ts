import { printable } from "@tenure/contracts";

/** HTML or XML that is safe to put in a document as it is. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Part = Markup | string | number | false | undefined | readonly Part[];

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** XML has no way to write control characters, half a surrogate pair, U+FFFE or U+FFFF. */
const escaped = (text: string): string =>
  printable(text.replaceAll("\r\n", "\n")).replace(
    /[&<>"'\p{Cs}\ufffe\uffff]/gu,
    (found) => ENTITIES[found] ?? "\ufffd",
  );

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === undefined) return "";
  return typeof part === "object" ? part.map(sourceOf).join("") : escaped(String(part));
}

/** A template of HTML or XML. Whatever is put into it is text, unless it is itself `Markup`. */
export const markup = (template: TemplateStringsArray, ...parts: readonly Part[]): Markup =>
  new Markup(template.map((literal, index) => literal + sourceOf(parts[index])).join(""));
