import { type ComponentProps, type MouseEvent, type ReactNode, useMemo, useSyncExternalStore } from "react";
import { pushEntry } from "./scroll.ts";

// All that a view shows is in its address, so every view can be bookmarked and shared.

/** An empty or absent value removes the parameter. */
export type Changes = Readonly<Record<string, string | number | undefined>>;

export interface Address {
  readonly path: string;
  readonly params: Readonly<Record<string, string | undefined>>;
}

/** Safari throws if a page changes its address more than 100 times in ten seconds, as a drag would. */
const SETTLE_MS = 150;

const here = (): string => location.pathname + location.search;
const listeners = new Set<() => void>();
let current = here();
let unwritten: number | undefined;

function show(href: string): void {
  current = href;
  for (const listener of listeners) listener();
}

function write(): void {
  clearTimeout(unwritten);
  unwritten = undefined;
  history.replaceState(history.state, "", current);
}

addEventListener("popstate", () => {
  clearTimeout(unwritten);
  unwritten = undefined;
  show(here());
});

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function parse(href: string): Address {
  const { pathname, searchParams } = new URL(href, location.origin);
  return { path: pathname, params: Object.fromEntries([...searchParams].filter(([, value]) => value !== "")) };
}

export function withParams(path: string, params: Changes): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return search === "" ? path : `${path}?${search.replaceAll("%3A", ":")}`;
}

/** The same view with some parameters changed, or with `to` another view at the same moment. */
function hrefOf({ path, params }: Address, changes: Changes, to?: string): string {
  return withParams(to ?? path, { ...(to === undefined ? params : { at: params.at }), ...changes });
}

export function useAddress(): Address {
  const href = useSyncExternalStore(subscribe, () => current);
  return useMemo(() => parse(href), [href]);
}

/** A step that the Back button undoes. */
export function go(changes: Changes, to?: string): void {
  write();
  const href = hrefOf(parse(current), changes, to);
  pushEntry(href, { isSameView: to === undefined });
  show(href);
}

/** For typing and dragging, which would fill the history. */
export function adjust(changes: Changes): void {
  show(hrefOf(parse(current), changes));
  unwritten ??= window.setTimeout(write, SETTLE_MS);
}

const isPlainClick = (event: MouseEvent): boolean =>
  !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);

interface LinkProps extends ComponentProps<"a"> {
  readonly to?: string;
  readonly set?: Changes;
  /** The id of an element to scroll to. */
  readonly reveal?: string;
}

export function Link({ to, set = {}, reveal, ...anchor }: LinkProps): ReactNode {
  function follow(event: MouseEvent): void {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    go(set, to);
    if (reveal) document.getElementById(reveal)?.scrollIntoView();
  }
  return <a {...anchor} href={hrefOf(useAddress(), set, to)} onClick={follow} />;
}
