import { shortId } from "@tenure/contracts";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import {
  Answer,
  Badge,
  Card,
  ChoiceFilter,
  Drawer,
  Empty,
  Erased,
  Heading,
  Notice,
  TextFilter,
  Verbatim,
} from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { ShowRecord, shortStream } from "./altered.tsx";
import { Projections } from "./projections.tsx";
import { Verification } from "./verification.tsx";

type Page = Answers["/api/log"];
type Entry = Page["entries"][number];

const KINDS = ["island", "task", "run", "host", "output", "job", "policy", "trust"];
const LATEST = { before: undefined, event: undefined } as const;
const PREVIEW_CHARACTERS = 200;
const MOST_SHOWN_CHARACTERS = 200_000;

function Verdict({ position, problem }: Entry): ReactNode {
  if (!problem) {
    return (
      <span className="mark good">
        <Icon name="check" /> verified
      </span>
    );
  }
  if (problem.cause === undefined) return <Badge tone="warn">skipped: {problem.code}</Badge>;
  if (problem.cause !== position) return <Badge tone="quiet">invalidated by {problem.cause}</Badge>;
  return <Badge tone="bad">{problem.code === "missing" ? "after a gap" : "altered"}</Badge>;
}

function Problem({ position, problem }: Entry): ReactNode {
  if (!problem) return undefined;
  const { cause, message } = problem;
  if (cause === undefined) return <Notice tone="warn" text={`Every reader skips this record. ${message}`} />;
  if (cause === position) return <Notice tone="bad" text={`The log was altered here. ${message}`} />;
  return (
    <Notice
      tone="warn"
      text={`This record does not count, because it depends on the altered one at position ${cause}.`}
    >
      <ShowRecord position={cause} />
    </Notice>
  );
}

const COLUMNS: readonly Column<Entry>[] = [
  {
    title: "Position",
    kind: "number",
    cell: ({ position }) => (
      <Link className="row-link" set={{ event: position }}>
        {position}
      </Link>
    ),
  },
  { title: "Event", cell: ({ type }) => <b className="cut">{type}</b> },
  { title: "Check", cell: (entry) => <Verdict {...entry} /> },
  { title: "Stream", cell: ({ stream }) => <span className="cut">{shortStream(stream)}</span> },
  { title: "Time", cell: ({ time }) => <time className="quiet">{dayAndTime(time)}</time> },
  { title: "Signed by", cell: ({ user }) => user },
  {
    title: "Data",
    kind: "wide",
    cell: ({ data, erased }) => (
      <>
        {erased && <Erased />} <code className="quiet">{String(data)}</code>
      </>
    ),
  },
];

/** Asks for itself, so that it stays open while the live list moves on. */
function EntryDrawer({ position }: { readonly position: string }): ReactNode {
  const page = useQuery("/api/log", { before: Number(position) + 1, limit: 1 });
  function details({ entries: [entry] }: Page): ReactNode {
    if (entry?.position !== position)
      return <Empty title="No record at this position" advice="It may be later than the time on show." />;
    const text = entry.problem ? String(entry.data) : JSON.stringify(entry.data, null, 2);
    return (
      <div className="padded">
        <Problem {...entry} />
        <dl className="facts">
          <dt>Event</dt>
          <dd>
            <b>{entry.type}</b>
          </dd>
          <dt>Stream</dt>
          <dd>
            <Link set={{ stream: entry.stream, before: undefined }}>{entry.stream}</Link>, revision {entry.revision}
          </dd>
          <dt>Recorded</dt>
          <dd>{dayAndTime(entry.time)}</dd>
          <dt>Signed by</dt>
          <dd>
            {entry.problem ? (
              "not established"
            ) : (
              <>
                {entry.user}, key <code title={entry.author}>{shortId(entry.author)}</code>
              </>
            )}
          </dd>
        </dl>
        {entry.erased && <Erased />}
        <Verbatim label="Data" text={text.slice(0, MOST_SHOWN_CHARACTERS)} />
        {text.length > MOST_SHOWN_CHARACTERS && (
          <small>
            The rest is left out. <code>tenure history --json</code> prints it all.
          </small>
        )}
        <Link to="/" set={{ at: position }}>
          See the fleet as it was then
        </Link>
      </div>
    );
  }
  return (
    <Drawer title={`Position ${position}`} name="event">
      <Answer to={page}>{details}</Answer>
    </Drawer>
  );
}

function Entries({ entries, next }: Page): ReactNode {
  const { before, event } = useAddress().params;
  const advice = next
    ? `The search has gone back to position ${next}. Earlier carries it on.`
    : "Clear a filter, or move to a later time.";
  return (
    <>
      {entries.length === 0 ? (
        <Empty title="No record matches" advice={advice} />
      ) : (
        <Table columns={COLUMNS} rows={entries} keyOf={({ position }) => position} chosen={event} />
      )}
      {(before || next) && (
        <footer>
          {before && (
            <Link className="button" set={{ before: undefined }}>
              Latest
            </Link>
          )}
          {next && (
            <Link className="button" set={{ before: next }}>
              Earlier
            </Link>
          )}
        </footer>
      )}
    </>
  );
}

export function LogView(): ReactNode {
  const { stream, search, verdict, before, event } = useAddress().params;
  const page = useQuery("/api/log", { stream, search, verdict, before, preview: PREVIEW_CHARACTERS });
  const filters = (
    <>
      <TextFilter name="search" label="Event, user or data" resets={LATEST} />
      <ChoiceFilter name="stream" label="Stream" choices={KINDS} resets={LATEST} />
      <ChoiceFilter name="verdict" label="Verdict" choices={["accepted", "skipped"]} resets={LATEST} />
    </>
  );
  return (
    <>
      <Heading title="Log" />
      <Verification />
      <Projections />
      <div className="beside">
        <Card title="Latest first" tools={filters}>
          <Answer to={page}>{(answer) => <Entries {...answer} />}</Answer>
        </Card>
        {event && <EntryDrawer position={event} />}
      </div>
    </>
  );
}
