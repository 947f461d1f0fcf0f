import { type RefObject, useLayoutEffect } from "react";

/** Where the keyboard starts from in a view. */
export const focusView = (): void => document.querySelector("main")?.focus({ preventScroll: true });

/** A panel takes the focus, and gives it back to what last had it outside: the row that was chosen last, say. */
export function useFocusReturn(panel: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const element = panel.current;
    let opener = document.activeElement;
    function note({ target }: FocusEvent): void {
      if (!element?.contains(target as Element)) opener = target as Element;
    }
    element?.focus({ preventScroll: true });
    addEventListener("focusin", note);
    return () => {
      removeEventListener("focusin", note);
      // A panel that came with the address has no opener, and a live list may have dropped it.
      const hasOpener = opener?.isConnected && !opener.matches("body, main");
      const next = hasOpener ? opener : document.querySelector("main tr[aria-current=true] a");
      if (next) (next as HTMLElement).focus({ preventScroll: true });
      else focusView();
    };
  }, [panel]);
}
