import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { markersIn } from "./marks.ts";
import type { ProcessDetails, ProcessTable } from "./table.ts";

const COLUMNS = ["pid", "ppid", "pgid", "uid", "stat", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
const ROW = /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S)\S* +(\w+ +\w+ +\d+ [\d:]+ \d+) +(.*)$/gm;

function parseRow([, pid, parent, group, uid, state, start, command = ""]: readonly string[]): ProcessDetails {
  const readable = process.getuid?.() === 0 || process.getuid?.() === Number(uid);
  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    uid: Number(uid),
    name: basename(command.split(" ", 1)[0] ?? ""),
    started: String(Date.parse(`${start} UTC`) / 1000),
    state: state === "Z" ? "dead" : state === "T" ? "stopped" : "running",
    markers: readable ? markersIn(command) : undefined,
    stamps: [],
  };
}

export const parsePs = (text: string): ProcessDetails[] => Array.from(text.matchAll(ROW), parseRow);

/** The flag `e` puts each process's environment after its command. */
function ps(...selection: readonly string[]): ProcessDetails[] {
  const { stdout, stderr, error, signal, pid } = spawnSync("/bin/ps", [...selection, ...COLUMNS], {
    env: { LC_ALL: "C", TZ: "UTC" },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const rows = parsePs(stdout ?? "");
  if (error || signal || (stderr && rows.length === 0)) throw new Error(`ps failed: ${error ?? signal ?? stderr}`);
  return rows.filter((row) => row.pid !== pid);
}

const entryOf = (pid: number): ProcessDetails | undefined => ps("eww", "-p", String(pid))[0];

/** The processes of a system without /proc, such as macOS. Start times are whole seconds, and nothing is stamped. */
export const psTable = (): ProcessTable => ({
  kind: "ps",
  boot: entryOf(1)?.started ?? "",
  pidNamespace: "",
  hides: () => false,
  entryOf,
  detailsOf: entryOf,
  since: (started) => ps("axeww").filter((row) => row.state !== "dead" && Number(row.started) >= Number(started)),
});
