export interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly name: string;
  readonly started: string;
  /** `dead` is a zombie with no thread left, which holds nothing. */
  readonly state: "running" | "stopped" | "dead";
}

export interface ProcessDetails extends ProcessEntry {
  readonly uid: number;
  /** Occupant ids in its environment. Undefined if that cannot be read just now, or by this user. */
  readonly markers: readonly string[] | undefined;
  readonly stamps: readonly string[];
}

/** What the operating system says about processes. A read throws if it cannot tell. */
export interface ProcessTable {
  readonly kind: "proc" | "ps";
  readonly boot: string;
  readonly pidNamespace: string;
  /** Whether this user's processes are missing from the table. */
  hides(uid: number): boolean;
  entryOf(pid: number): ProcessEntry | undefined;
  detailsOf(pid: number): ProcessDetails | undefined;
  /** The live processes that are no older than `started`. */
  since(started: string): readonly ProcessDetails[];
  /**
   * Calls `open`, before which the process `guard` has started no other. Gives a table whose `since` passes over the
   * processes that were there already, without reading them.
   */
  narrowedTo?(guard: number, open: () => void): ProcessTable;
}

export const occupantIdsOf = (details: ProcessDetails | undefined): string[] => [
  ...new Set([...(details?.stamps ?? []), ...(details?.markers ?? [])]),
];

export const codeOf = (thrown: unknown): string | undefined => (thrown as NodeJS.ErrnoException).code;

/** Signal 0 only asks whether one could be sent. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): "sent" | "refused" | "absent" {
  try {
    process.kill(pid, signal);
    return "sent";
  } catch (thrown) {
    return codeOf(thrown) === "ESRCH" ? "absent" : "refused";
  }
}
