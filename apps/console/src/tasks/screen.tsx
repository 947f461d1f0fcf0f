import { printable } from "@tenure/contracts";
import type { Answers } from "@tenure/server";
import type { CSSProperties, ReactNode } from "react";

export type Screen = Answers["/api/tasks/{id}/output"];
type Style = Screen["styles"][number];

/** Black and white are the page's own, so that neither is lost in one of the themes. */
const PALETTE = ["var(--quiet)", "#e5484d", "#30a46c", "#e2a336", "#3e80f0", "#bf5af2", "#12a5b8", "var(--ink)"];

const cssColour = (colour: number | string): string =>
  typeof colour === "string" ? colour : (PALETTE[colour % PALETTE.length] as string);

/** A job does not know the theme. The style sheet keeps each colour's hue, and picks a lightness that can be read. */
function Styled({ style, children }: { readonly style: Style; readonly children: string }): ReactNode {
  const { colour, background, inverse } = style;
  const [ink, paper] = inverse ? [background, colour ?? 7] : [colour, background];
  const marks = (["bold", "dim", "italic", "underline"] as const).filter((mark) => style[mark]);
  const className = [...marks, ink !== undefined && "inked", paper !== undefined && "papered"]
    .filter(Boolean)
    .join(" ");
  const colours = {
    "--job-ink": ink === undefined ? undefined : cssColour(ink),
    "--job-paper": paper === undefined ? undefined : cssColour(paper),
  };
  return (
    <span className={className} style={colours as CSSProperties}>
      {children}
    </span>
  );
}

/** A job's text in its colours, from the character `from` on. */
export function ScreenText({ screen, from = 0 }: { readonly screen: Screen; readonly from?: number }): ReactNode {
  const slice = (start: number, end?: number): string => printable(screen.text.slice(Math.max(from, start), end));
  const styles = screen.styles.filter(({ end }) => end > from);
  return (
    <samp className="screen">
      {styles.flatMap((style, index) => [
        slice(styles[index - 1]?.end ?? 0, style.start),
        <Styled key={style.start} style={style}>
          {slice(style.start, style.end)}
        </Styled>,
      ])}
      {slice(styles.at(-1)?.end ?? 0)}
    </samp>
  );
}
