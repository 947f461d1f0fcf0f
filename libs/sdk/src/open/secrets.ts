import { readFileSync } from "node:fs";
import { VISIBILITY_VARIABLES } from "@tenure/claims";
import type { Environment } from "@tenure/contracts";
import { messageOf, secretValues, secretVariables } from "@tenure/contracts";
import { currentShell, withVariables } from "@tenure/host";
import { sealerOf } from "@tenure/log";
import { type Secrets, variablesNamedIn } from "@tenure/queries";
import * as E from "fp-ts/lib/Either.js";

/** A suite names a key's variable itself, or names the provider whose usual variable holds it. */
function namesIn(suite: string): string {
  const usual = suite.match(/\w+/g)?.map((word) => `${word.toUpperCase()}_API_KEY`) ?? [];
  return [suite, ...usual].join(" ");
}

/** These hold the store's password or a webhook's URL, or name this host, its GPUs or this login. */
const STAY_HERE = ["TENURE_STORE", "TENURE_NOTIFY", "TENURE_HOST", "SSH_AUTH_SOCK", ...VISIBILITY_VARIABLES];

export function secretsOf(secret: Uint8Array, key: string, env: Environment): Secrets {
  // Searching the environment takes time, and most queries never need it.
  const given = { ...env };
  let found: Pick<Secrets, "variables" | "known"> | undefined;
  function search(): Pick<Secrets, "variables" | "known"> {
    found ??= { variables: secretVariables(given), known: new Set(secretValues(given)) };
    return found;
  }
  // A suite that an earlier step is to write names nothing yet.
  const textOf = (file: string): string =>
    E.getOrElse(() => "")(E.tryCatch(() => readFileSync(file, "utf8"), messageOf));
  return {
    ...sealerOf(secret, key),
    get variables() {
      return search().variables;
    },
    get known() {
      return search().known;
    },
    ownShell: () => withVariables(currentShell(), Object.fromEntries(STAY_HERE.map((name) => [name, undefined]))),
    variablesOfSuite: (file) => variablesNamedIn(namesIn(textOf(file)), search().variables),
  };
}
