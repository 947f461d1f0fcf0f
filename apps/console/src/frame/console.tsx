import { Component, type ReactNode, useEffect } from "react";
import { FleetView } from "../fleet/fleet.tsx";
import { LogView } from "../log/log.tsx";
import { Notice } from "../parts/parts.tsx";
import { RunView } from "../runs/run.tsx";
import { RunsView } from "../runs/runs.tsx";
import { TaskView } from "../tasks/task.tsx";
import { TasksView } from "../tasks/tasks.tsx";
import { go, Link, useAddress } from "./address.tsx";
import { HeadContext, ShownTimeContext, useHead, useTimeOfAddress } from "./api.ts";
import "./frame.css";
import logo from "./logo.svg";
import { ThemeSwitch } from "./theme.tsx";
import { TimeControl } from "./time-control.tsx";

const SECTIONS = [
  { path: "/", title: "Fleet", List: FleetView, Detail: undefined },
  { path: "/runs", title: "Runs", List: RunsView, Detail: RunView },
  { path: "/tasks", title: "Tasks", List: TasksView, Detail: TaskView },
  { path: "/log", title: "Log", List: LogView, Detail: undefined },
] as const;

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

export function Console(): ReactNode {
  const head = useHead();
  const shownTime = useTimeOfAddress();
  const { path } = useAddress();
  const [, name, id] = path.split("/");
  const open = SECTIONS.find((section) => section.path === `/${name}`) ?? SECTIONS[0];
  useEffect(() => {
    addEventListener("keydown", jump);
    return () => removeEventListener("keydown", jump);
  }, []);
  return (
    <HeadContext value={head.answer}>
      <ShownTimeContext value={shownTime}>
        <header className="top">
          <span className="brand">
            <img src={logo} alt="" width="22" height="22" />
            Tenure
          </span>
          <nav aria-label="Views">
            {SECTIONS.map(({ path, title }, index) => (
              <Link
                key={path}
                to={path}
                aria-current={path === open.path && "page"}
                aria-keyshortcuts={String(index + 1)}
              >
                {title}
              </Link>
            ))}
          </nav>
          <TimeControl isCutOff={head.error !== undefined} />
          <ThemeSwitch />
        </header>
        <main className="stack">
          {head.error !== undefined && head.answer && (
            <Notice tone="warn" text={`${head.error} This page may be out of date.`} />
          )}
          <Boundary key={path}>
            {id && open.Detail ? <open.Detail id={decodeURIComponent(id)} /> : <open.List />}
          </Boundary>
        </main>
      </ShownTimeContext>
    </HeadContext>
  );
}
