import { printable, shortId } from "@tenure/contracts";
import type { CaseRow, Side } from "@tenure/evals/results";
import { labelled } from "@tenure/reports/comparison";
import { grouped, percent, scoreText, sectionsOf } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import { Fragment, memo, type ReactNode } from "react";
import { Link, type Changes as Params, useAddress } from "../frame/address.tsx";
import { type Asked, useQuery } from "../frame/api.ts";
import { FIRST_PAGE, NoRows, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, Erased } from "../parts/parts.tsx";
import { Outcome } from "./case.tsx";
import { differencesOf, type Piece } from "./differences.ts";

type Page = Answers["/api/compare/samples"];
type Sample = Page["samples"][number];

interface Sides {
  readonly baseline: Side;
  readonly candidate: Side;
}

const PAGE_SAMPLES = 10;
const MOST_CHARACTERS = 50_000;
const DIRECTIONS = { worse: "Worse", better: "Better" } as const;

export const nameOf = ({ target, params = {} }: Side): string => labelled(target, params);

const useDirection = (): keyof typeof DIRECTIONS => (useAddress().params.direction === "better" ? "better" : "worse");

export const useChanges = (pair: Params): Asked<Page> =>
  useQuery("/api/compare/samples", { ...pair, direction: useDirection(), offset: useOffset(), limit: PAGE_SAMPLES });

interface MarkedProps {
  readonly label: string;
  readonly pieces: readonly Piece[];
  readonly Mark: "del" | "ins";
}

const Marked = ({ label, pieces, Mark }: MarkedProps): ReactNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
  <section className="verbatim" aria-label={label} tabIndex={0}>
    {pieces.map(({ text, differs }, index) => (differs ? <Mark key={index}>{text}</Mark> : text))}
  </section>
);

/** A text that both sides share is shown once. A live page draws itself often, and a diff is costly. */
const Texts = memo(({ heading, before, after }: Record<"heading" | "before" | "after", string>): ReactNode => {
  const [left, right] = differencesOf(before, after);
  if (before === after) {
    return (
      <div className="both">
        <Marked label={heading} pieces={left} Mark="del" />
      </div>
    );
  }
  return (
    <>
      <Marked label={`${heading} of the baseline`} pieces={left} Mark="del" />
      <Marked label={`${heading} of the candidate`} pieces={right} Mark="ins" />
    </>
  );
});

/** The badges say how a response ended, so that both sides' have one heading. */
function textsOf(row: CaseRow): Map<string, string> {
  const plain = { ...row, cutOff: undefined, refused: undefined, reusedFrom: undefined };
  const sections = sectionsOf(
    row.transcript ? { ...plain, prompt: undefined, toolCalls: undefined } : plain,
    MOST_CHARACTERS,
  );
  return new Map(sections.map(([heading, text]) => [heading, printable(text.replaceAll("\r\n", "\n"))]));
}

function Verdict({
  side,
  shown,
  namesRun,
}: {
  readonly side: Side;
  readonly shown: Sample["baseline"];
  readonly namesRun: boolean;
}): ReactNode {
  const { rate, score, row } = shown;
  const figures = [
    rate > 0 && rate < 1 && `${percent(rate)} of its trials`,
    score !== rate && `score ${scoreText(score)}`,
  ];
  return (
    <p>
      <Link to={`/runs/${side.run}`} set={{ view: "cases", eval: row.eval, sample: row.sample, case: row.case }}>
        {nameOf(side)}
        {namesRun && ` of ${shortId(side.run)}`}
      </Link>{" "}
      <Outcome {...row} /> {row.erased && <Erased />} <small>{figures.filter(Boolean).join(", ")}</small>
    </p>
  );
}

function Change({ sample, baseline, candidate }: Sides & { readonly sample: Sample }): ReactNode {
  const name = labelled(`${sample.eval}/${sample.sample}`, sample.params);
  const [before, after] = [textsOf(sample.baseline.row), textsOf(sample.candidate.row)];
  const namesRun = baseline.run !== candidate.run;
  const isErased = sample.baseline.row.erased || sample.candidate.row.erased;
  const headings = new Set([...(before.size > after.size ? before : after).keys(), ...before.keys(), ...after.keys()]);
  return (
    <article className="padded change" aria-label={name}>
      <h3>{name}</h3>
      <Verdict side={baseline} shown={sample.baseline} namesRun={namesRun} />
      <Verdict side={candidate} shown={sample.candidate} namesRun={namesRun} />
      {[...(isErased ? [] : headings)].map((heading) => (
        <Fragment key={heading}>
          <h4>{heading}</h4>
          <Texts heading={heading} before={before.get(heading) ?? ""} after={after.get(heading) ?? ""} />
        </Fragment>
      ))}
    </article>
  );
}

/** The samples that moved, with both sides' texts next to each other. */
export function Changes({ page, ...sides }: Sides & { readonly page: Asked<Page> }): ReactNode {
  const [direction, offset] = [useDirection(), useOffset()];
  const tools = (
    <nav className="segments" aria-label="Direction">
      {(["worse", "better"] as const).map((each) => (
        <Link key={each} set={{ ...FIRST_PAGE, direction: each }} aria-current={each === direction}>
          {DIRECTIONS[each]} {page.answer && grouped(page.answer[each])}
        </Link>
      ))}
    </nav>
  );
  return (
    <div id="changes">
      <Card title="What changed" tools={tools}>
        <Answer to={page}>
          {({ samples, [direction]: total }) => (
            <>
              {samples.length === 0 && <NoRows title={`No sample got ${direction}`} />}
              {samples.map((sample) => (
                <Change key={sample.candidate.row.case} sample={sample} {...sides} />
              ))}
              <Pager
                rows={samples.length}
                size={PAGE_SAMPLES}
                total={total}
                hasNext={offset + PAGE_SAMPLES < total}
                top="changes"
              />
            </>
          )}
        </Answer>
      </Card>
    </div>
  );
}
