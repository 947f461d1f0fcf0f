import { type ReactNode, type SubmitEvent, useContext, useRef, useState } from "react";
import { dayAndTime, iso } from "../parts/format.ts";
import { go } from "./address.tsx";
import { type Head, HeadContext } from "./api.ts";
import type { Reading } from "./moments.ts";

/** Takes a typed moment, or says under the field why it does not. */
export function GoTo(): ReactNode {
  const head = useContext(HeadContext) as Head;
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [refusal, setRefusal] = useState<Exclude<Reading, { at: string }>>();

  function moveTo(at: string | undefined): void {
    go({ at, until: undefined });
    setTyped("");
    setRefusal(undefined);
    field.current?.focus();
  }

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (/^\s*(now)?\s*$/i.test(typed)) return moveTo(undefined);
    // The parser of dates is large, and few visits need it.
    const reading = (await import("./moments.ts")).readMoment(typed.trim(), head);
    if ("at" in reading) moveTo(reading.at);
    else setRefusal(reading);
  }

  return (
    <form
      onSubmit={submit}
      onKeyDown={({ key }) => key === "Escape" && setRefusal(undefined)}
      onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || setRefusal(undefined)}
    >
      <input
        ref={field}
        aria-label="Go to a position, a time or an age"
        aria-invalid={refusal !== undefined}
        placeholder="Go to 2h, 14:30…"
        autoComplete="off"
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          setRefusal(undefined);
        }}
      />
      {refusal && (
        <div className="go-to-reply card padded" role="alert" tabIndex={-1}>
          <p>{refusal.problem}</p>
          {refusal.choices?.map((time) => (
            <button key={time} type="button" onClick={() => moveTo(iso(time))}>
              Go to {dayAndTime(time)}
            </button>
          ))}
        </div>
      )}
    </form>
  );
}
