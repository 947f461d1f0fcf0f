import { TenureError } from "@tenure/contracts";
import type { ApiTarget, TargetSpec } from "@tenure/evals/suite";
import type { Environment } from "../secrets.ts";

const variablesOf = ({ apiKeyEnv, headersEnv = {} }: ApiTarget): string[] => [
  ...(apiKeyEnv === undefined ? [] : [apiKeyEnv]),
  ...Object.values(headersEnv),
];

/** Why the target must be skipped, if a variable that it needs is unset or empty. */
export function missingKey(spec: TargetSpec, env: Environment): string | undefined {
  const unset = spec.kind === "api" ? variablesOf(spec).find((name) => !env[name]?.trim()) : undefined;
  return unset === undefined ? undefined : `${unset} is not set`;
}

/** A key that was read from a file often ends in a newline, which is no part of it. */
function read(env: Environment, name: string): string {
  const value = env[name]?.trim() ?? "";
  if (/^[ -~]+$/.test(value)) return value;
  const fault = value === "" ? "is not set" : "holds a line break or another character that no key has";
  throw new TenureError("input", `${name} ${fault}. Set it to the key alone.`);
}

export interface Credentials {
  readonly key: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  /** All that must stay out of messages. */
  readonly secrets: readonly string[];
}

export function credentialsOf(spec: ApiTarget, env: Environment): Credentials {
  const headers = Object.entries(spec.headersEnv ?? {}).map(([header, name]) => {
    if (/^[\w-]+$/.test(header)) return [header.toLowerCase(), read(env, name)];
    throw new TenureError("input", `"${header}" is not a header's name. Use letters, digits and dashes in headersEnv.`);
  });
  return {
    key: spec.apiKeyEnv === undefined ? undefined : read(env, spec.apiKeyEnv),
    headers: Object.fromEntries(headers),
    secrets: variablesOf(spec).map((name) => read(env, name).replace(/^(Bearer|Basic) /i, "")),
  };
}
