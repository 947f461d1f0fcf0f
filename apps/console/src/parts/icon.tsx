import type { ReactNode } from "react";

const PATHS = {
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5",
  leave: "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3m3-3H6",
  close: "m4 4 8 8m0-8-8 8",
  check: "m3 8.5 3.5 3.5L13 4.5",
  warning: "M8 2.2 14.5 13.5h-13zM8 6.5v3m0 2v.01",
  rewind: "M3 3v3.5h3.5M3.3 6.5A5.2 5.2 0 1 1 3 9.5",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zm0 3v3l2 1.5",
  play: "M5 3.5v9L12.5 8z",
  dot: "M8 7.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
} as const;

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { readonly name: IconName }): ReactNode => (
  <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
