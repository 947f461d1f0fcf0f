import { plural } from "@tenure/contracts";
import { type ReactNode, useContext } from "react";
import { HeadContext, OBSERVE_MS, useQuery } from "../frame/api.ts";
import { clockTime } from "../parts/format.ts";
import { Answer, Notice } from "../parts/parts.tsx";
import { Alterations, ShowRecord } from "./altered.tsx";

/** What `tenure audit verify` says of the whole log. */
export function Verification(): ReactNode {
  const latest = useQuery("/api/audit/latest", { at: undefined }, { everyMs: OBSERVE_MS });
  const { altered, position: end } = useContext(HeadContext) ?? {};
  if (altered) return <Alterations lead="The log was altered." altered={altered} />;
  return (
    <Answer to={latest} meanwhile="Checking every record…">
      {({ report, reached }) => {
        if (!report) {
          const percent = Math.floor((100 * Number(reached)) / Number(end)) || 0;
          return <Notice tone="quiet" text={`An audit of the whole log is under way, at ${percent}%.`} />;
        }
        const { ok, events, problemCount, problems, time } = report;
        const [first] = problems;
        const checked = `${plural(events, "record")}, checked at ${clockTime(time)}`;
        const text = ok
          ? `The log verifies: ${checked}. Only a checkpoint can show that none was dropped from the end.`
          : `${plural(problemCount, "problem")} in ${checked}. The first: ${first?.message} \`tenure audit verify\` lists them.`;
        return (
          <Notice tone={ok ? "good" : "bad"} text={text}>
            {first?.position && <ShowRecord position={first.position} />}
          </Notice>
        );
      }}
    </Answer>
  );
}
