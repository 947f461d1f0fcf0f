import type { Shell } from "@tenure/contracts";
import type { Account } from "../accounts.ts";
import { bytesOf, environmentBytes, textOf } from "./bytes.ts";
import { MARKER_PREFIX } from "./marks.ts";

/** These describe the job or the login that the submitter is in, and would be false in a later job. */
const OF_THE_MOMENT = new RegExp(
  `^(${MARKER_PREFIX}\\d+|TENURE_(CLAIM|ISLAND|EPOCH|UNITS|GPUS|TASK|STEP|ITEM\\w*|ATTEMPT|OUTPUT\\w*|CHILD)|PWD)=`,
);

/** This process's environment and umask. */
export const currentShell = (): Shell => ({
  variables: environmentBytes().filter((variable) => !OF_THE_MOMENT.test(variable)),
  umask: process.umask(),
});

const nameOf = (variable: string): string => variable.slice(0, variable.indexOf("="));

export const environmentOf = ({ variables }: Shell): Record<string, string> =>
  Object.fromEntries(variables.map(textOf).map((text) => [nameOf(text), text.slice(text.indexOf("=") + 1)]));

/** An undefined value removes its variable. */
export const withVariables = (shell: Shell, changes: Readonly<Record<string, string | undefined>>): Shell => ({
  ...shell,
  variables: [
    ...shell.variables.filter((variable) => !Object.hasOwn(changes, nameOf(variable))),
    ...Object.entries(changes).flatMap(([name, value]) => (value === undefined ? [] : bytesOf(`${name}=${value}`))),
  ],
});

const BARE: Shell = { variables: ["PATH=/usr/local/bin:/usr/bin:/bin"], umask: 0o022 };

/** The shell under another account. Without one, a job gets nothing of this process's environment. */
export const shellAs = ({ name, home }: Account, shell: Shell = BARE): Shell =>
  withVariables(shell, { HOME: home, USER: name, LOGNAME: name });
