import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { TenureError } from "@tenure/contracts";
import { markersIn, stampsIn } from "./marks.ts";
import { forksWithinOneLap, mayBeNew, type PidCounter, readPidCounter } from "./pid-counter.ts";
import { codeOf, type ProcessDetails, type ProcessEntry, type ProcessTable } from "./table.ts";

/** Places in /proc/PID/stat, counted from the field after the name. */
const STAT = { state: 0, parent: 1, group: 2, threads: 17, started: 19, codeStart: 23, envStart: 47, envEnd: 48 };
const ABSENT_OR_PRIVATE = new Set(["ENOENT", "ESRCH", "EACCES", "EPERM"]);
const MAX_LISTINGS = 200;

const scratch = Buffer.allocUnsafe(4096);

/** A scan reads one of these per process, and `readFileSync` would allocate for each. */
function readSmall(path: string): string {
  const fd = openSync(path, "r");
  try {
    return scratch.toString("utf8", 0, readSync(fd, scratch));
  } finally {
    closeSync(fd);
  }
}

function readOf(pid: number, file: "stat" | "status" | "limits" | "environ"): string | undefined {
  const path = `/proc/${pid}/${file}`;
  try {
    return file === "environ" ? readFileSync(path, "latin1") : readSmall(path);
  } catch (thrown) {
    if (ABSENT_OR_PRIVATE.has(codeOf(thrown) ?? "")) return undefined;
    throw thrown;
  }
}

const fieldsOf = (stat: string): string[] => stat.slice(stat.lastIndexOf(")") + 2).split(" ");

function stateOf(fields: readonly string[]): ProcessEntry["state"] {
  const letter = fields[STAT.state];
  // A process whose first thread has ended shows as a zombie while its other threads run on.
  if (letter === "Z" || letter === "X") return Number(fields[STAT.threads]) > 1 ? "running" : "dead";
  return letter === "T" || letter === "t" ? "stopped" : "running";
}

function entryOf(pid: number): ProcessEntry | undefined {
  const stat = readOf(pid, "stat");
  if (!stat) return undefined;
  const fields = fieldsOf(stat);
  return {
    pid,
    parent: Number(fields[STAT.parent]),
    group: Number(fields[STAT.group]),
    name: stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")")),
    started: fields[STAT.started] ?? "",
    state: stateOf(fields),
  };
}

/** An environment also reads as empty in the middle of an exec or an exit, when no program is mapped. */
function markersOf(pid: number): readonly string[] | undefined {
  const environment = readOf(pid, "environ");
  if (environment === undefined) return undefined;
  if (environment !== "") return markersIn(environment);
  const fields = fieldsOf(readOf(pid, "stat") ?? "");
  return Number(fields[STAT.codeStart]) > 0 && fields[STAT.envStart] === fields[STAT.envEnd] ? [] : undefined;
}

function detail(entry: ProcessEntry | undefined): ProcessDetails | undefined {
  if (entry === undefined || entry.state === "dead") return undefined;
  const markers = markersOf(entry.pid);
  const limits = readOf(entry.pid, "limits");
  const uid = /^Uid:\s+(\d+)/m.exec(readOf(entry.pid, "status") ?? "")?.[1];
  return uid === undefined ? undefined : { ...entry, uid: Number(uid), markers, stamps: stampsIn(limits ?? "") };
}

/** The processes that were there before a job began, and so are not the job's. */
interface Bystanders {
  readonly pids: ReadonlySet<number>;
  readonly counter: PidCounter;
  readonly mostForks: number;
}

const listPids = (): number[] =>
  readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0);

/** A bystander's pid may have passed to a new process, if the kernel's counter has come by since. */
function listPidsBut(bystanders: Bystanders | undefined): number[] {
  const pids = listPids();
  const now = bystanders && readPidCounter();
  if (!now) return pids;
  return pids.filter(
    (pid) => !bystanders.pids.has(pid) || mayBeNew(pid, bystanders.counter, now, bystanders.mostForks),
  );
}

/**
 * A process that ends between being listed and being read may have left a child that the listing missed. So
 * list again, until every newcomer was read alive or no process has started. The second listing also covers pids wrapping around.
 */
function since(started: string, bystanders?: Bystanders): readonly ProcessDetails[] {
  const listed = new Set<number>();
  const found: ProcessDetails[] = [];
  for (let listing = 1; listing <= MAX_LISTINGS; listing++) {
    // The last pid would not do: a child has its pid before it can be listed, and is counted only once it can.
    const forks = bystanders && readPidCounter()?.forks;
    let missed = listing === 1;
    // Newest first, since those are the likeliest to end before they are read.
    for (const pid of listPidsBut(bystanders).sort((a, b) => b - a)) {
      if (listed.has(pid)) continue;
      listed.add(pid);
      const entry = entryOf(pid);
      if (entry !== undefined && Number(entry.started) < Number(started)) continue;
      const details = detail(entry);
      if (details === undefined) missed = true;
      else found.push(details);
    }
    if (!missed || (forks && readPidCounter()?.forks === forks)) return found;
  }
  throw new Error("processes start and end faster than they can be read");
}

function narrowed(table: ProcessTable, guard: number, open: () => void): ProcessTable {
  const counter = readPidCounter();
  open();
  if (!counter) return table;
  // This may list the job's first children too. They are past the counter, and so are read all the same.
  const pids = new Set(listPids().filter((pid) => pid !== guard));
  const bystanders = { pids, counter, mostForks: forksWithinOneLap() };
  return { ...table, since: (started) => since(started, bystanders) };
}

function hidesOthers(): boolean {
  const options =
    readFileSync("/proc/self/mounts", "utf8")
      .match(/^\S+ \/proc proc \S+/gm)
      ?.at(-1) ?? "";
  if (!options.includes("hidepid=")) return false;
  const exemptGroup = Number(/\bgid=(\d+)/.exec(options)?.[1] ?? 0);
  return options.includes("hidepid=ptraceable") || !process.getgroups?.().includes(exemptGroup);
}

/** Linux's processes, from /proc. */
export function procTable(): ProcessTable {
  if (readlinkSync("/proc/self") !== String(process.pid)) {
    throw new TenureError("failed", "/proc shows another pid namespace. Mount this one's own (unshare --mount-proc).");
  }
  const table: ProcessTable = {
    kind: "proc",
    boot: readSmall("/proc/sys/kernel/random/boot_id").trim(),
    pidNamespace: readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""),
    hides: (uid) => uid !== process.getuid?.() && hidesOthers(),
    entryOf,
    detailsOf: (pid) => detail(entryOf(pid)),
    since: (started) => since(started),
    narrowedTo: (guard, open) => narrowed(table, guard, open),
  };
  return table;
}
