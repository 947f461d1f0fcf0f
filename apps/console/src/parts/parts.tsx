import { printable } from "@tenure/contracts";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { adjust, type Changes, go, Link, useAddress } from "../frame/address.tsx";
import type { Asked } from "../frame/api.ts";
import { useFocusReturn } from "./focus.ts";
import { dayAndTime } from "./format.ts";
import { Icon } from "./icon.tsx";

interface Parent {
  readonly children: ReactNode;
}

export type Tone = "good" | "bad" | "warn" | "accent" | "quiet";

export const Badge = ({ tone, children }: Parent & { readonly tone: Tone }): ReactNode => (
  <span className={`badge ${tone}`}>{children}</span>
);

/** One of Tenure's own sentences, in which backticks mark a command of its own. Any others stay as they are. */
export const Sentence = ({ text }: { readonly text: string }): ReactNode =>
  printable(text)
    .split(/`(tenure [^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));

export function Card({
  title,
  tools,
  children,
}: Parent & { readonly title: string; readonly tools?: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Heading({ title, children }: Partial<Parent> & { readonly title: string }): ReactNode {
  return (
    <header className="heading">
      <title>{`${title} · Tenure`}</title>
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export const Empty = ({ title, advice }: { readonly title: string; readonly advice?: string }): ReactNode => (
  <div className="empty">
    <b>{title}</b>
    {advice && (
      <p>
        <Sentence text={advice} />
      </p>
    )}
  </div>
);

const NOTICE_ICONS = { good: "check", bad: "warning", warn: "warning", accent: "clock", quiet: "clock" } as const;

export const Notice = ({
  tone,
  text,
  children,
}: Partial<Parent> & { readonly tone: Tone; readonly text: string }): ReactNode => (
  <p className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    <Icon name={NOTICE_ICONS[tone]} />
    <span>
      <Sentence text={text} />
    </span>
    {children}
  </p>
);

interface AnswerProps<Answer> {
  readonly to: Asked<Answer>;
  readonly meanwhile?: string;
  readonly children: (answer: Answer) => ReactNode;
}

/** Shows an answer, or why there is none yet. */
export function Answer<Answer>({
  to: { answer, error, begins, isStale },
  meanwhile = "Reading the log…",
  children,
}: AnswerProps<Answer>): ReactNode {
  if (answer !== undefined) {
    return (
      <div className="answer" aria-busy={isStale}>
        {children(answer)}
      </div>
    );
  }
  if (error !== undefined && begins) {
    return (
      <Notice tone="accent" text={error}>
        <Link className="button" set={{ at: begins.position }}>
          Go to {dayAndTime(begins.time)}
        </Link>
      </Notice>
    );
  }
  if (error !== undefined) return <Notice tone="bad" text={error} />;
  return (
    <p className="empty loading" aria-busy="true">
      {meanwhile}
    </p>
  );
}

export const Figure = ({
  label,
  tone,
  children,
}: Parent & { readonly label: ReactNode; readonly tone?: Tone | undefined }): ReactNode => (
  <div className="figure">
    <dt>{label}</dt>
    <dd className={tone}>{children}</dd>
  </div>
);

interface FilterProps {
  /** The parameter in the address. */
  readonly name: string;
  readonly label: string;
  /** What a change of this filter also resets, such as the page. */
  readonly resets?: Changes;
}

export function TextFilter({ name, label, resets }: FilterProps): ReactNode {
  const value = useAddress().params[name] ?? "";
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => adjust({ ...resets, [name]: target.value })}
    />
  );
}

export function ChoiceFilter({
  name,
  label,
  resets,
  choices,
}: FilterProps & { readonly choices: readonly string[] }): ReactNode {
  const value = useAddress().params[name] ?? "";
  return (
    <select aria-label={label} value={value} onChange={({ target }) => go({ ...resets, [name]: target.value })}>
      <option value="">{label}: any</option>
      {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}

/** Details beside a view, while the parameter `name` is in the address. It takes the focus, and gives it back. */
export function Drawer({
  title,
  name,
  children,
}: Parent & { readonly title: string; readonly name: string }): ReactNode {
  const drawer = useRef<HTMLElement>(null);
  useFocusReturn(drawer);
  const close = (): void => go({ [name]: undefined });
  const onKey = useEffectEvent(({ key }: KeyboardEvent) => key === "Escape" && close());
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <aside className="drawer card" aria-label={title} tabIndex={-1} ref={drawer}>
      <header>
        <h2>{title}</h2>
        <button type="button" className="bare" aria-label="Close" onClick={close}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </aside>
  );
}

/** Other people's text, as it was written. */
export const Verbatim = ({ label, text }: { readonly label: string; readonly text: string }): ReactNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
  <section className="verbatim" aria-label={label} tabIndex={0}>
    {printable(text.replaceAll("\r\n", "\n"))}
  </section>
);

/** Stands wherever `tenure erase` has removed a prompt, a response, a command line or output. */
export const Erased = (): ReactNode => (
  <span className="badge erased quiet" title="Removed with tenure erase. Scores and costs are kept.">
    erased
  </span>
);
