import type { Launch } from "./launch.ts";
import { isNestedId, MARKER_PREFIX } from "./marks.ts";
import { NOTICE_PREFIX } from "./notice.ts";

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Two descriptors that the job does not inherit: where the guard gets its script, and where it keeps the job's stdin. */
export interface Spares {
  readonly gate: number;
  readonly stdin: number;
}

/**
 * The guard. It stamps itself, reports on the gate, and becomes a shell that waits there for `launchScript`. The limit
 * on file locks is `-x` to bash and `-w` to dash.
 */
export function guardScript(id: string, stamp: boolean, { gate, stdin }: Spares): string {
  const limit = isNestedId(id) ? "ulimit -S" : "ulimit";
  const stamping = stamp ? `{ ${limit} -x ${id} || ${limit} -w ${id}; } 2>/dev/null; ` : "";
  return `${stamping}echo >&${gate}; exec "$0" -s tenure-guard ${stdin}<&0 <&${gate} ${gate}<&-`;
}

/** Gives back what Node changed as it started. */
const restoring = ({ ignored, openFiles }: Launch): string =>
  (ignored.length > 0 ? `trap '' ${ignored.join(" ")}; ` : "") +
  (openFiles === undefined ? "" : `ulimit -Sn ${openFiles} 2>/dev/null; `);

/** The guard enters the folder itself, so that the job's account needs the right to. */
export const enteringScript = (folder: string, umask: number): string =>
  `cd -P -- ${quote(folder)} || exit 126; umask ${umask.toString(8)}\n`;

/** Names that a shell refuses to set, or sets itself. */
const SHELL_OWNED = /^(BASH\w*|E?UID|GROUPS|LINENO|OPTIND|PPID|S?RANDOM|SECONDS|SHELLOPTS)$/;
const isExportable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !SHELL_OWNED.test(name);

/** `NAME=value` in bytes, with the command that exports it if a shell can. */
export interface Variable {
  readonly name: string;
  readonly text: string;
  readonly exporting: string | undefined;
}

export function variableOf(text: string): Variable {
  const name = text.slice(0, text.indexOf("="));
  return { name, text, exporting: isExportable(name) ? `export ${quote(text)};` : undefined };
}

const refusal = (message: string, code: number): string =>
  `{ printf '%s\\n' ${quote(`tenure: ${message}`)} >&2; exit ${code}; }`;

/** A guard may wait for days, while its folder is replaced or a link to that is moved. */
export const reenteringScript = (folder: string): string =>
  `[ . -ef ${quote(folder)} ] || cd -P -- ${quote(folder)} 2>/dev/null || ${refusal(`the job's folder ${folder} is gone`, 126)}\n`;

/**
 * Turns the guard into the job, so that the job's exit is seen first-hand. The braces make a script that was cut
 * short run nothing. Values are exported rather than given to `env`, whose arguments every user can read.
 */
export function launchScript(
  command: readonly string[],
  variables: readonly Variable[],
  launch: Launch,
  { stdin }: Spares,
): string {
  const [program = ""] = command;
  if (command.some((text) => text.includes("\0")) || variables.some(({ text }) => text.includes("\0"))) {
    return `${refusal("a command or its environment cannot contain a NUL character", 126)}\n`;
  }
  const exports = variables.map(({ exporting = "" }) => exporting);
  const others = variables.filter(({ exporting }) => !exporting).map(({ text }) => text);
  // `env` would take a program with "=" in its name for a variable, and bash's `exec` one with "-" for an option.
  const direct = /^-|=/.test(program) ? ["nice", "-n", "0", "--", ...command] : command;
  const argv = others.length === 0 ? direct : ["/usr/bin/env", "--", ...others, ...direct];
  const check = program.includes("/")
    ? ""
    : `command -v -- ${quote(program)} >/dev/null || ${refusal(`${program}: command not found`, 127)};`;
  return `{ ${exports.join(" ")} ${check} exec <&${stdin} ${stdin}<&-; ${restoring(launch)}exec ${argv.map(quote).join(" ")}; }\n`;
}

const FIND_MEMBERS = {
  proc: `{ grep -lsxzF "${MARKER_PREFIX}$id=1" /proc/[0-9]*/environ
    grep -ls "^Max file locks.* $id " /proc/[0-9]*/limits; } | cut -d/ -f3 | sort -un`,
  ps: `ps axeww -o pid= -o command= | awk -v id="$id" 'index($0, " ${MARKER_PREFIX}" id "=1") { print $1 }'`,
};

/**
 * The watchdog. Its stdin closes when the process that started it dies, and it then ends the job that it was last told to watch: SIGTERM, and
 * SIGKILL from `grace` seconds later. `job` is the job's pid or group, forgotten as soon as it might be reused.
 * It is told of each cgroup that the job may have, ends what is in them, and removes them.
 */
export const watchdogScript = (table: keyof typeof FIND_MEMBERS): string => `
trap '' HUP INT QUIT TERM
id= round=0 kills=0
while read -r news; do
  case $news in
    watch*) set -- $news; id=$2 job=$3 grace=$4 notice=${NOTICE_PREFIX}$2; set -- ;;
    /*) [ -w "\${news%/*}" ] && set -- "$@" "$news" ;;
    exited) job= ;;
    dismissed) id= ;;
  esac
done
[ -n "$id" ] || exit
sleep "$grace" & timer=$!
while [ $kills -lt 25 ]; do
  kill -s 0 -- $job || job=
  if [ -d "$1" ]; then members=$(find "$1" -name cgroup.procs -exec cat {} +); else members=$(${FIND_MEMBERS[table]}); fi
  [ -z "$job$members" ] && break
  if [ $((round += 1)) -eq 1 ] && { mkdir "$notice" || [ ! -O "$notice" ]; }; then
    kill -s TERM -- \${members:-$job}; kill -s CONT -- $job $members
  fi
  kill -s 0 $timer || timer=
  [ -n "$timer" ] || { kills=$((kills + 1)); kill -s KILL -- $job $members; }
  if [ $round -gt 50 ]; then sleep 0.5; else sleep 0.1; fi
done
kill -s KILL $timer
[ $# -eq 0 ] || find "$@" -depth -type d -exec rmdir {} +
rmdir "$notice"`;

/** Names each of the signals in its arguments as it receives it, and answers each line with an empty one. */
export const SIGNAL_MONITOR_SCRIPT = `
for name; do trap "echo SIG$name; woken=1" "$name"; done
while woken=; do
  if read -r _; then echo; elif [ -z "$woken" ]; then exit; fi
done`;
