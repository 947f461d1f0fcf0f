import { expect } from "vitest";
import { newUser } from "../support/tenure.ts";
import { echo, hosted, modelServer, never, settledCount, writeSuite } from "./evals.fixture.ts";

export const sevenTokens = (request) => ({ text: echo(request), usage: { inputTokens: 4, outputTokens: 3 } });

/** Leaves a run with four outcomes recorded, and its other calls hanging. Later calls are answered. */
export async function stuckAfterFour() {
  let isStuck = true;
  const user = newUser();
  const server = await modelServer((request) => (isStuck && request.index >= 4 ? never() : sevenTokens(request)));
  const running = user.start("eval", writeSuite(user, { targets: [hosted("m", server)] }));
  await expect.poll(() => server.requests.length).toBe(10);
  await expect.poll(() => settledCount(user)).toBe(4);
  isStuck = false;
  return { user, server, running };
}
