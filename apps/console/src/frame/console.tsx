import { Component, type ReactNode, useEffect, useRef } from "react";
import { FleetView } from "../fleet/fleet.tsx";
import { AlteredNotice } from "../log/altered.tsx";
import { LogView } from "../log/log.tsx";
import { focusView } from "../parts/focus.ts";
import { Answer, Empty, Notice } from "../parts/parts.tsx";
import { RunView } from "../runs/run.tsx";
import { RunsView } from "../runs/runs.tsx";
import { TaskView } from "../tasks/task.tsx";
import { TasksView } from "../tasks/tasks.tsx";
import { go, Link, useAddress } from "./address.tsx";
import { HeadContext, ShownTimeContext, useHead, useNow, useQuery } from "./api.ts";
import "./frame.css";
import { isRaw, RawView } from "./raw.tsx";
import { SignIn } from "./sign-in.tsx";
import { PRESENT } from "./time-control.tsx";
import { Top } from "./top.tsx";

const SECTIONS = [
  { path: "/", title: "Fleet", List: FleetView, Detail: undefined },
  { path: "/runs", title: "Runs", List: RunsView, Detail: RunView },
  { path: "/tasks", title: "Tasks", List: TasksView, Detail: TaskView },
  { path: "/log", title: "Log", List: LogView, Detail: undefined },
] as const;

type Section = (typeof SECTIONS)[number];

/** A digit opens that section. */
function jump({ key, target, altKey, ctrlKey, metaKey }: KeyboardEvent): void {
  const isTyping = (target as Element).matches("input:not([type=range]), select");
  const section = SECTIONS[Number(key) - 1];
  if (section && !isTyping && !altKey && !ctrlKey && !metaKey) go({}, section.path);
}

/** Keeps a fault in one view from blanking the page. React offers this only to classes. */
class Boundary extends Component<{ readonly children: ReactNode }, { fault?: unknown }> {
  override state: { fault?: unknown } = {};
  static getDerivedStateFromError = (fault: unknown): object => ({ fault });

  override render(): ReactNode {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <Notice tone="bad" text={`This view failed: ${this.state.fault}. If Tenure was upgraded, reload the page.`} />
    );
  }
}

/** Only the server can tell the time of a position or an age, and whether there is such a moment. */
function useMoment(): { readonly time?: number | undefined; readonly problem?: string | undefined } {
  const { at } = useAddress().params;
  const now = useNow();
  const isPlain = at !== undefined && new Date(at).toJSON() === at && Date.parse(at) <= now;
  const isWanted = at !== undefined && !isPlain;
  const { answer, error, isStale } = useQuery("/api/head", {}, { isWanted });
  if (!isWanted) return { time: at === undefined ? undefined : Date.parse(at) };
  return { time: answer && Date.parse(answer.time), problem: isStale ? undefined : error };
}

function View({ section, id }: { readonly section: Section | undefined; readonly id: string | undefined }): ReactNode {
  if (section && !id) return <section.List />;
  if (section?.Detail && id) return <section.Detail id={decodeURIComponent(id)} />;
  if (isRaw(location.pathname)) return <RawView />;
  return <Empty title="There is nothing at this address" advice="Choose a view above." />;
}

function Frame({ head }: { readonly head: ReturnType<typeof useHead> }): ReactNode {
  const { time, problem } = useMoment();
  const { path } = useAddress();
  const [, name, id] = path.split("/");
  const section = SECTIONS.find((each) => each.path === `/${name}`);
  useEffect(() => {
    addEventListener("keydown", jump);
    return () => removeEventListener("keydown", jump);
  }, []);
  const lastPath = useRef(path);
  useEffect(() => {
    // The link that led here has gone with its view.
    if (path !== lastPath.current && document.activeElement === document.body) focusView();
    lastPath.current = path;
  }, [path]);
  return (
    <ShownTimeContext value={time}>
      <Top sections={SECTIONS} open={section?.path} head={head} />
      <main className="stack" tabIndex={-1}>
        {section?.List !== LogView && <AlteredNotice />}
        {problem ? (
          <Notice tone="bad" text={problem}>
            <Link className="button" set={PRESENT}>
              Back to live
            </Link>
          </Notice>
        ) : (
          <Boundary key={path}>
            <View section={section} id={id} />
          </Boundary>
        )}
      </main>
    </ShownTimeContext>
  );
}

export function Console(): ReactNode {
  const head = useHead();
  const { answer, refusal, status } = head.reply ?? {};
  if (refusal && status === 401) return <SignIn {...refusal} />;
  if (!answer) {
    const error = refusal?.error ?? (head.failure && `No answer. ${head.failure}`);
    return (
      <main>
        <Answer to={{ error, isStale: false }} meanwhile="Waiting for the server…">
          {() => undefined}
        </Answer>
      </main>
    );
  }
  return (
    <HeadContext value={answer}>
      <Frame head={head} />
    </HeadContext>
  );
}
