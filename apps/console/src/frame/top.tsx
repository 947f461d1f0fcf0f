import type { ReactNode } from "react";
import { focusView } from "../parts/focus.ts";
import { Link } from "./address.tsx";
import type { useHead } from "./api.ts";
import { LagNotice, useLag } from "./freshness.tsx";
import logo from "./logo.svg";
import { SignOut } from "./sign-in.tsx";
import { ThemeSwitch } from "./theme.tsx";
import { TimeControl } from "./time-control.tsx";

interface TopProps {
  readonly sections: readonly { readonly path: string; readonly title: string }[];
  readonly open: string | undefined;
  readonly head: ReturnType<typeof useHead>;
}

/** The bar above every view, and under it the notice that the page is not live. */
export function Top({ sections, open, head }: TopProps): ReactNode {
  const lag = useLag(head);
  return (
    <header className="top">
      <button type="button" className="skip" onClick={focusView}>
        Skip to the view
      </button>
      <span className="brand">
        <img src={logo} alt="" width="22" height="22" />
        Tenure
      </span>
      <nav aria-label="Views">
        {sections.map(({ path, title }, index) => (
          <Link key={path} to={path} aria-current={path === open && "page"} aria-keyshortcuts={String(index + 1)}>
            {title}
          </Link>
        ))}
      </nav>
      <TimeControl lag={lag} />
      <ThemeSwitch />
      <SignOut />
      {lag && <LagNotice {...lag} />}
    </header>
  );
}
