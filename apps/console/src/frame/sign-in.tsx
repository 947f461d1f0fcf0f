import { messageOf } from "@tenure/contracts";
import type { Failure } from "@tenure/server";
import { type ReactNode, useActionState } from "react";
import { Icon } from "../parts/icon.tsx";
import { Heading, Notice, Sentence } from "../parts/parts.tsx";
import { SESSION_KEY, send } from "./client.ts";

/** Gives why it failed. */
async function signIn(_last: string | undefined, form: FormData): Promise<string | undefined> {
  const body = JSON.stringify({ token: String(form.get("token")).trim() });
  try {
    const response = await send("/session", { method: "POST", headers: { "content-type": "application/json" }, body });
    const said: Failure | { readonly session: string } = await response.json();
    if ("error" in said) return said.error;
    localStorage.setItem(SESSION_KEY, said.session);
  } catch (error) {
    return `The server does not answer. ${messageOf(error)}`;
  }
  location.reload();
  return undefined;
}

function signOut(): void {
  localStorage.removeItem(SESSION_KEY);
  location.reload();
}

export function SignIn({ error, tokenChanged }: Failure): ReactNode {
  const [problem, submit, isPending] = useActionState(signIn, undefined);
  return (
    <main className="sign-in">
      <div className="card">
        <form className="padded" action={submit}>
          <Heading title="Sign in to Tenure" />
          {problem ? <Notice tone="bad" text={problem} /> : tokenChanged && <Notice tone="warn" text={error} />}
          <label htmlFor="token">Token</label>
          {/* biome-ignore lint/a11y/noAutofocus: it is the page's only field. */}
          <input id="token" name="token" type="password" autoComplete="current-password" required autoFocus />
          <button type="submit" className="primary" disabled={isPending}>
            Sign in
          </button>
          <p className="quiet">
            <Sentence text="Ask whoever runs `tenure serve` for its token." />
          </p>
        </form>
      </div>
    </main>
  );
}

export const SignOut = (): ReactNode =>
  localStorage.getItem(SESSION_KEY) && (
    <button type="button" className="bare" aria-label="Sign out" title="Sign out" onClick={signOut}>
      <Icon name="leave" />
    </button>
  );
