import { plural } from "@tenure/contracts";
import { type ReactNode, useState } from "react";
import { Link } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { clockTime } from "../parts/format.ts";
import { Answer, Notice } from "../parts/parts.tsx";

/** What `tenure audit verify` says of the whole log. It is asked once, because it reads every record. */
export function Verification(): ReactNode {
  const [asked, setAsked] = useState(0);
  const report = useQuery("/api/audit", { at: undefined }, { onlyAfter: asked });
  return (
    <Answer to={report} meanwhile="Checking every record…">
      {({ ok, events, problemCount, problems: [first], time }) => {
        const checked = `${plural(events, "record")}, checked at ${clockTime(time)}`;
        const text = ok
          ? `The log verifies: ${checked}. Only a checkpoint can show that none was dropped from the end.`
          : `${plural(problemCount, "problem")} in ${checked}. The first: ${first?.message} \`tenure audit verify\` lists them.`;
        return (
          <Notice tone={ok ? "good" : "bad"} text={text}>
            {first?.position && (
              <Link
                className="button"
                set={{ at: undefined, before: Number(first.position) + 1, event: first.position }}
              >
                Show it
              </Link>
            )}
            <button type="button" onClick={() => setAsked(asked + 1)}>
              Check again
            </button>
          </Notice>
        );
      }}
    </Answer>
  );
}
