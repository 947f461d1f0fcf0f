import { shortId } from "@tenure/contracts";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { FIRST_PAGE, NoRows, PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, ChoiceFilter, Sentence, TextFilter } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { FOLLOW_MS } from "./output.tsx";
import { useWhyWaiting } from "./queue.ts";
import { type Screen, ScreenText } from "./screen.tsx";
import { Given, StatusBadge, type Task } from "./status.tsx";

type Item = Answers["/api/tasks/{id}/items"][number];

/** Enough for nested bars, or for an error and its cause. */
const LAST_LINES = 3;

function startOfLastLines({ text }: Screen): number {
  const lines = [...text.matchAll(/^.*\S.*$/gm)];
  return lines.at(-LAST_LINES)?.index ?? lines[0]?.index ?? 0;
}

function Name({ task, item, parameters, erased }: Item & Pick<Task, "erased">): ReactNode {
  const pairs = Object.entries(parameters).map((pair) => pair.join("="));
  const name = <Given text={item} erased={erased} />;
  return (
    <div className="task-name">
      {task ? (
        <Link className="row-link cut" to={`/tasks/${task}`}>
          {name}
        </Link>
      ) : (
        <span className="cut">{name}</span>
      )}
      <small className="cut">
        {task && <code>{shortId(task)}</code>} {pairs.join(",") !== item && <Sentence text={pairs.join(", ")} />}
      </small>
    </div>
  );
}

export function Items({ task: id, steps, counts = {}, rewinds, erased }: Task): ReactNode {
  const { status, of: step, search } = useAddress().params;
  const page = { id, status, step, search, offset: useOffset(), limit: PAGE_ROWS + 1 };
  const items = useQuery("/api/tasks/{id}/items", page);
  const isRunning = counts.Running !== undefined;
  const { answer: screens } = useQuery("/api/tasks/{id}/items/output", page, isRunning ? { everyMs: FOLLOW_MS } : {});
  const whyWaiting = useWhyWaiting(items.answer ?? []);
  const fanOuts = erased ? [] : steps.flatMap(({ name, counts }) => (counts ? name : []));

  function latest({ task = "", status, reason, output }: Item): ReactNode {
    const words = (status === "Waiting" && whyWaiting(task)) || reason || output || "";
    const screen = screens?.[task];
    return (
      <>
        <span className="quiet task-reason" title={words}>
          {!erased && <Sentence text={words} />}
        </span>
        {screen?.text && (
          <div className="glimpse">
            <ScreenText screen={screen} from={startOfLastLines(screen)} />
          </div>
        )}
      </>
    );
  }
  const columns: Column<Item>[] = [
    { title: "Item", cell: (item) => <Name {...item} erased={erased} /> },
    { title: "Status", cell: StatusBadge },
    { title: "Result, or latest output", kind: "wide", cell: latest },
  ];
  if (fanOuts.length > 1) columns.push({ title: "Step", cell: (item) => <Sentence text={item.step ?? ""} /> });
  const statuses = [...Object.keys(counts), ...(rewinds.length > 0 ? ["Rewound"] : [])];
  const filters = (
    <>
      <TextFilter name="search" label="Item or parameter" resets={FIRST_PAGE} />
      <ChoiceFilter name="status" label="Status" choices={statuses} resets={FIRST_PAGE} />
      {fanOuts.length > 1 && <ChoiceFilter name="of" label="Step" choices={fanOuts} resets={FIRST_PAGE} />}
    </>
  );
  const none = status || step || search ? "No item matches" : "The items are not known yet";
  return (
    <Card title="Items" tools={filters}>
      <Answer to={items}>
        {(rows) => (
          <>
            {rows.length === 0 && <NoRows title={none} />}
            {rows.length > 0 && (
              <div className="task-table">
                <Table
                  rows={rows.slice(0, PAGE_ROWS)}
                  keyOf={(item) => item.task ?? `${item.step} ${item.item}`}
                  columns={columns}
                />
              </div>
            )}
            <Pager rows={rows.length} />
          </>
        )}
      </Answer>
    </Card>
  );
}
