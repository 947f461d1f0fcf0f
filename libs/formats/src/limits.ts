const MIB = 1024 * 1024;

/** Each is well above real use. docs/reference/suites.md states them. */
export const LIMITS = {
  /** Of a suite or workflow file, and again once its aliases are expanded. */
  documentBytes: 4 * MIB,
  /** Of lists and mappings, in a file or a row. */
  nesting: 64,
  /** The YAML parser searches the whole file for the anchor of each. */
  aliases: 2000,
  rowBytes: 16 * MIB,
  columns: 10_000,
  idLength: 1000,
  samples: 10_000_000,
  /** The rows that random examples are drawn from, which are held in memory. */
  examples: 200_000,
  /** The values of a `groupBy`. */
  groups: 1000,
  trials: 10_000,
  /** Of one target, through the axes that it follows. */
  variants: 1000,
  /** Of one served target. */
  replicas: 1000,
  /** Evals times targets times axis values: the lines of a summary. */
  results: 100_000,
  cases: 100_000_000,
} as const;

export const inMiB = (bytes: number): string => `${bytes / MIB} MiB`;

export const nestsTooDeeply = (value: unknown, depth = 0): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth >= LIMITS.nesting || Object.values(value).some((child) => nestsTooDeeply(child, depth + 1)));

export const TOO_DEEP = `This nests more than ${LIMITS.nesting} levels deep. Flatten it.`;
