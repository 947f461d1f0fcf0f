import { formatCommand, shortId } from "@tenure/contracts";
import { grouped } from "@tenure/reports/wording";
import { memo, type ReactNode } from "react";
import { go, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { Answer, Card, Empty, Erased } from "../parts/parts.tsx";
import { type Screen, ScreenText } from "./screen.tsx";
import type { Task } from "./status.tsx";

/** A file grows without a word in the log. */
export const FOLLOW_MS = 1000;

function AttemptChoice({ attempts, stepCount }: Task): ReactNode {
  const { step, attempt } = useAddress().params;
  const chosen = attempts.findIndex((each) => each.step === step && String(each.number) === attempt);
  function choose(index: number): void {
    go({ step: attempts[index]?.step, attempt: attempts[index]?.number });
  }
  return (
    <select aria-label="Attempt" value={chosen} onChange={({ target }) => choose(Number(target.value))}>
      <option value={-1}>All attempts</option>
      {attempts.map((each, index) => (
        <option key={`${each.stepIndex} ${each.number}`} value={index}>
          {stepCount > 1 ? `${each.step}, attempt` : "Attempt"} {each.number}: {each.outcome}
          {each.rewound && ", rewound"}
        </option>
      ))}
    </select>
  );
}

function whyNone({ attempts, kind, detached, status, user, counts }: Task): string {
  if (attempts.length === 0) return "The task has not started.";
  if (counts?.Running) return "Lines appear here as the items end them.";
  if (detached) return status === "Running" ? "It has printed nothing yet." : "It printed nothing.";
  return kind === "command" || kind === "claim"
    ? `A command in the foreground prints only to ${user}'s terminal. \`tenure run --detach\` keeps the output.`
    : `It printed nothing, or its output is in files that this server does not have. Then ${user} can read it with \`tenure logs\`.`;
}

/** Thousands of lines are drawn again only when they change. */
const Lines = memo(({ screen }: { readonly screen: Screen }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
  <section className="verbatim" aria-label="Output text" tabIndex={0}>
    <ScreenText screen={screen} />
  </section>
));

export function Output(task: Task): ReactNode {
  const { step, attempt } = useAddress().params;
  const output = useQuery("/api/tasks/{id}/output", { id: task.task, step, attempt }, { everyMs: FOLLOW_MS });
  const flags = [step ? ["--step", step] : [], attempt ? ["--attempt", attempt] : []].flat();
  const hasChoice = !task.erased && (task.attempts.length > 1 || flags.length > 0);
  function show(screen: Screen): ReactNode {
    if (screen.erased) {
      return (
        <p className="empty">
          The output was <Erased />
        </p>
      );
    }
    if (screen.text === "") return <Empty title="No output here" advice={whyNone(task)} />;
    return (
      <div className="padded output">
        {screen.omittedBytes > 0 && (
          <small>
            The first {grouped(screen.omittedBytes)} bytes are left out.{" "}
            <code>{formatCommand(["tenure", "logs", shortId(task.task), ...flags])}</code> shows all that was kept.
          </small>
        )}
        {screen.mayHoldOthers && <small>An earlier release kept this output, so it may hold other attempts too.</small>}
        <Lines screen={screen} />
      </div>
    );
  }
  return (
    <div id="output">
      <Card title="Output" tools={hasChoice && <AttemptChoice {...task} />}>
        <Answer to={output}>{show}</Answer>
      </Card>
    </div>
  );
}
