import { type ReactNode, useLayoutEffect, useState } from "react";
import { Icon } from "../parts/icon.tsx";

const KEY = "tenure.theme";

const systemTheme = (): string => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

/** Follows the system until it is pressed, and again once it is pressed back. */
export function ThemeSwitch(): ReactNode {
  const [chosen, setChosen] = useState(localStorage.getItem(KEY) ?? "");
  const other = (chosen || systemTheme()) === "dark" ? "light" : "dark";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
    localStorage.setItem(KEY, chosen);
  }, [chosen]);
  return (
    <button
      type="button"
      className="bare"
      aria-label={`Use the ${other} theme`}
      onClick={() => setChosen(other === systemTheme() ? "" : other)}
    >
      <Icon name="theme" />
    </button>
  );
}
