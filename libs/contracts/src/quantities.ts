import * as E from "fp-ts/lib/Either.js";

const MS_PER_UNIT: ReadonlyMap<string, number> = new Map(
  (
    [
      [1, "ms msec millisecond milliseconds"],
      [1000, "s sec secs second seconds"],
      [60_000, "m min mins minute minutes"],
      [3_600_000, "h hr hrs hour hours"],
      [86_400_000, "d day days"],
      [604_800_000, "w week weeks"],
    ] as const
  ).flatMap(([ms, names]) => names.split(" ").map((name) => [name, ms] as const)),
);

const LONGEST_DURATION_MS = 100 * 365 * 86_400_000;

/** Reads `500ms`, `2h` or `1h 30m` as milliseconds. A bare number other than 0 is ambiguous, so it is refused. */
export function parseDuration(text: string): E.Either<string, number> {
  const typed = text.trim().toLowerCase();
  if (typed === "0") return E.right(0);
  const parts = [...typed.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy)];
  const total = parts.reduce((sum, [, n, unit = ""]) => sum + Number(n) * (MS_PER_UNIT.get(unit) ?? Number.NaN), 0);
  const readWhole = parts.length > 0 && parts.map(([part]) => part).join("") === typed;
  return readWhole && total <= LONGEST_DURATION_MS
    ? E.right(Math.round(total))
    : E.left(`"${text}" is not a duration. Write a number and a unit, such as 500ms, 30s, 10m, 2h or 3d.`);
}

/** With two parts, it could be hours or minutes. */
const SLURM_TIME = /^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$/;

/** A duration, or Slurm's `1:30:00` or `2-12:00:00`. Not for ages, where those would be taken for a time of day. */
export const parseTimeLimit = (text: string): E.Either<string, number> =>
  parseDuration(text.trim().replace(SLURM_TIME, "0$1d $2h $3m $4s"));

/** The two largest units of a duration: `2h 5m`, `12s`, `350ms`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  const s = Math.round(ms / 1000);
  const parts = [
    [Math.floor(s / 86_400), "d"],
    [Math.floor(s / 3600) % 24, "h"],
    [Math.floor(s / 60) % 60, "m"],
    [s % 60, "s"],
  ] as const;
  const largest = parts.findIndex(([count]) => count > 0);
  return parts
    .slice(largest, largest + 2)
    .filter(([count]) => count > 0)
    .map(([count, unit]) => `${count}${unit}`)
    .join(" ");
}

/** Reads `40G`, `40 GB` or `512MiB` as MiB. As on a GPU's label, every unit is a power of 1024. */
export function parseMemory(text: string): E.Either<string, number> {
  const [, n, unit] = /^(\d+(?:\.\d+)?)\s*([mgt])(?:i?b?)$/.exec(text.trim().toLowerCase()) ?? [];
  return unit === undefined
    ? E.left(`"${text}" is not an amount of memory. Write a number and a unit, such as 40G or 512M.`)
    : E.right(Math.round(Number(n) * 1024 ** "mgt".indexOf(unit)));
}

export const formatMemory = (mib: number): string => (mib < 1024 ? `${mib}M` : `${Math.round(mib / 102.4) / 10}G`);
