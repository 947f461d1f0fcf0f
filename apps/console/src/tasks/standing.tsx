import { formatCommand, formatDuration, shortId } from "@tenure/contracts";
import { describeCounts } from "@tenure/projections";
import type { ReactNode } from "react";
import { useShownTime } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Sentence } from "../parts/parts.tsx";
import { type Task, toneOf } from "./status.tsx";

function why(task: Task): string | undefined {
  const { status, step, stepCount, counts, owner } = task;
  if (task.observed?.unattended) return `Nothing will run it: ${task.observed.unattended}`;
  if (task.observed?.ownerGone) return `The process that drove it, pid ${owner?.pid} on ${owner?.host}, is gone`;
  if (status === "Done")
    return toneOf(task) === "warn" ? `Not every item succeeded: ${describeCounts(counts ?? {})}` : undefined;
  if (status === "Submitted" && task.detached && !owner) return "It is queued for a worker";
  const reason = task.erased ? null : (task.queue?.reason ?? task.reason);
  if (reason === null) return undefined;
  return `${status}${step !== null && stepCount > 1 ? ` at step ${step}` : ""}: ${reason}`;
}

function Place({ place, length, expectedStart }: NonNullable<Task["queue"]>): ReactNode {
  const left = Date.parse(expectedStart ?? "") - useShownTime();
  return (
    <p>
      It is number {place} of {length} in the queue.{" "}
      {expectedStart === null
        ? "Its expected start is unknown: the time limits of the jobs ahead do not settle it."
        : `Expected start: ${dayAndTime(expectedStart)}${left > 0 ? `, in ${formatDuration(left)}` : ""}, if the jobs ahead use their whole time limits.`}
    </p>
  );
}

/** Why the task is as it is, and what to type next. */
export function Standing(task: Task): ReactNode {
  const { next, queue, rewound, erased } = task;
  const reason = why(task);
  if (!reason && !next && !rewound && !erased) return undefined;
  const id = shortId(task.task);
  const short =
    task.status === "Done" && !erased && !task.deleted && task.steps.find((step) => toneOf(step) === "warn");
  const tone = task.observed?.unattended || task.observed?.ownerGone ? "bad" : toneOf(task);
  return (
    <section className={`notice standing ${tone}`} aria-label="Standing">
      {reason && (
        <p>
          <b>
            <Sentence text={`${reason.replace(/\.$/, "")}.`} />
          </b>
        </p>
      )}
      {short && (
        <p>
          To run everything again from step <Sentence text={short.name} />:{" "}
          <code>{formatCommand(["tenure", "rewind", id, "--to", short.name])}</code>
          {!task.detached && <Sentence text={`, then \`tenure retry ${id}\``} />}.
        </p>
      )}
      {rewound && <p>Its sweep was rewound, so this item no longer counts.</p>}
      {erased && <p>Its names, commands and output were erased. Its times and units are kept.</p>}
      {queue && <Place {...queue} />}
      {next && (
        <p>
          <Sentence text={next.advice} />
        </p>
      )}
      {next?.choices.map(({ command, when }) => (
        <p key={command}>
          <code>{command}</code> {when}
        </p>
      ))}
    </section>
  );
}
