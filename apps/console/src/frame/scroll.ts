// A browser restores the scroll position before the answers have come, when the page is still too short. So each entry
// of the history has a key, under which the positions of the page and of its scrolling parts are kept.

/** By selector. */
type Positions = Record<string, readonly [left: number, top: number]>;

const GIVE_UP_MS = 15_000;
const INPUTS = ["wheel", "touchstart", "pointerdown", "keydown"];

let key = "";
let positions: Positions = {};
let restoring: AbortController | undefined;

const newKey = (): string => `tenure.scroll.${Math.random()}`;
const save = (): void => sessionStorage.setItem(key, JSON.stringify(positions));

function selectorOf({ localName, ariaLabel, classList }: Element): string {
  if (ariaLabel) return `${localName}[aria-label="${CSS.escape(ariaLabel)}"]`;
  return classList[0] ? `${localName}.${CSS.escape(classList[0])}` : localName;
}

function note({ target }: Event): void {
  if (restoring?.signal.aborted === false) return;
  const element = target instanceof Element ? target : document.documentElement;
  const selector = selectorOf(element);
  if (document.querySelector(selector) === element) positions[selector] = [element.scrollLeft, element.scrollTop];
}

function reaches([selector, [left, top]]: [string, Positions[string]]): boolean {
  const element = document.querySelector(selector);
  element?.scrollTo(left, top);
  return element !== null && Math.abs(element.scrollTop - top) < 1;
}

/** Keeps scrolling there until the view is whole, or the reader takes over. */
function restore(): void {
  restoring?.abort();
  if (!history.state) history.replaceState(newKey(), "");
  key = history.state;
  positions = { html: [0, 0], ...JSON.parse(sessionStorage.getItem(key) ?? "{}") };
  const attempt = new AbortController();
  restoring = attempt;
  const stop = (): void => attempt.abort();
  for (const input of INPUTS) addEventListener(input, stop, { signal: attempt.signal, passive: true });
  setTimeout(stop, GIVE_UP_MS);
  requestAnimationFrame(function step(): void {
    if (attempt.signal.aborted) return;
    const isThere = Object.entries(positions).map(reaches).every(Boolean);
    const isAtTop = Object.values(positions).every(([left, top]) => left + top === 0);
    if (isThere && (isAtTop || !document.querySelector("[aria-busy=true]"))) stop();
    else requestAnimationFrame(step);
  });
}

/** Another view starts at its top. */
export function pushEntry(href: string, { isSameView }: { readonly isSameView: boolean }): void {
  restoring?.abort();
  save();
  key = newKey();
  history.pushState(key, "", href);
  if (isSameView) return;
  positions = {};
  scrollTo(0, 0);
}

export function keepScrollPositions(): void {
  history.scrollRestoration = "manual";
  addEventListener("scroll", note, { capture: true, passive: true });
  addEventListener("pagehide", save);
  addEventListener("popstate", () => {
    save();
    restore();
  });
  restore();
}
