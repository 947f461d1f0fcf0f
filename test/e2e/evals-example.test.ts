import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { newUser, ROOT, start } from "../support/tenure.ts";

it("runs the example in a store of its own, and every command that it suggests works", async () => {
  const user = newUser();
  const example = join(ROOT, "docs/examples/first-run/start.js");
  const { code, stdout, stderr } = await start(process.execPath, [example], { cwd: user.folder, env: user.env }).done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("360 cases: 284 passed, 76 failed.") });
  expect(existsSync(join(user.home, "log.db"))).toBe(false);

  user.env.TENURE_STORE = /TENURE_STORE=(\S+)/.exec(stderr)[1];
  const suggested = [...stderr.matchAll(/npm start -- ([^#]+)#/g)].map(([, args]) => args.trim().split(" "));
  expect(suggested).toHaveLength(3);
  for (const args of suggested) await user.ok(...args);
  expect((await user.json("status")).islands).toMatchObject([{ id: "example", free: ["0", "1"] }]);
  expect((await user.history("last")).map(({ type }) => type)).toContain("AttemptFailed");
});
