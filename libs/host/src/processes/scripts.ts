import { isNestedId, MARKER_PREFIX } from "./marks.ts";

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * The guard. It stamps itself, reports on descriptor 3, and becomes a shell that waits there for `launchScript`,
 * keeping the job's stdin on descriptor 4. The limit on file locks is `-x` to bash and `-w` to dash.
 */
export function guardScript(id: string, stamp: boolean): string {
  const limit = isNestedId(id) ? "ulimit -S" : "ulimit";
  const stamping = stamp ? `{ ${limit} -x ${id} || ${limit} -w ${id}; } 2>/dev/null; ` : "";
  return `${stamping}echo >&3; exec /bin/sh -s tenure-guard 4<&0 <&3 3<&-`;
}

/** Names that a shell refuses to set, or sets itself. */
const SHELL_OWNED = /^(BASH\w*|E?UID|GROUPS|LINENO|OPTIND|PPID|S?RANDOM|SECONDS|SHELLOPTS)$/;
const isExportable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !SHELL_OWNED.test(name);

const refusal = (message: string, code: number): string =>
  `{ printf '%s\\n' ${quote(`tenure: ${message}`)} >&2; exit ${code}; }`;

/**
 * Turns the guard into the job, so that the job's exit is seen first-hand. The braces make a script that was cut
 * short run nothing. Values are exported rather than given to `env`, whose arguments every user can read.
 */
export function launchScript(command: readonly string[], env: Readonly<Record<string, string | undefined>>): string {
  const [program = ""] = command;
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [{ exportable: isExportable(name), text: `${name}=${value}` }],
  );
  if ([...command, ...variables.map(({ text }) => text)].some((text) => text.includes("\0"))) {
    return `${refusal("a command or its environment cannot contain a NUL character", 126)}\n`;
  }
  const exports = variables.filter(({ exportable }) => exportable).map(({ text }) => `export ${quote(text)};`);
  const others = variables.filter(({ exportable }) => !exportable).map(({ text }) => text);
  // `env` would take a program with "=" in its name for a variable, and bash's `exec` one with "-" for an option.
  const direct = /^-|=/.test(program) ? ["nice", "-n", "0", "--", ...command] : command;
  const argv = others.length === 0 ? direct : ["/usr/bin/env", "--", ...others, ...direct];
  const check = program.includes("/")
    ? ""
    : `command -v -- ${quote(program)} >/dev/null || ${refusal(`${program}: command not found`, 127)};`;
  return `{ ${exports.join(" ")} ${check} exec ${argv.map(quote).join(" ")} <&4 4<&-; }\n`;
}

const FIND_MEMBERS = {
  proc: `{ grep -lsxzF "${MARKER_PREFIX}$id=1" /proc/[0-9]*/environ
    grep -ls "^Max file locks.* $id " /proc/[0-9]*/limits; } | cut -d/ -f3 | sort -u`,
  ps: `ps axeww -o pid= -o command= | awk -v id="$id" 'index($0, " ${MARKER_PREFIX}" id "=1") { print $1 }'`,
};

/**
 * The watchdog. Its stdin closes when the process that started it dies, and it then ends the job: SIGTERM, and
 * SIGKILL from half a second later. `job` is the job's pid or group, forgotten as soon as it might be reused.
 */
export const watchdogScript = (table: keyof typeof FIND_MEMBERS): string => `
trap '' HUP INT QUIT TERM
id=$1 job=$2 round=0
while read -r news; do
  case $news in exited) job= ;; dismissed) exit ;; esac
done
while [ $((round += 1)) -le 30 ]; do
  kill -s 0 -- $job || job=
  members=$job' '$(${FIND_MEMBERS[table]})
  [ "$members" = ' ' ] && exit
  if [ $round -eq 1 ]; then kill -s TERM -- $members; kill -s CONT -- $members; fi
  if [ $round -gt 5 ]; then kill -s KILL -- $members; fi
  sleep 0.1
done`;

/** Names each of the signals in its arguments as it receives it, and answers each line with an empty one. */
export const WITNESS_SCRIPT = `
for name; do trap "echo SIG$name; woken=1" "$name"; done
while woken=; do
  if read -r _; then echo; elif [ -z "$woken" ]; then exit; fi
done`;
