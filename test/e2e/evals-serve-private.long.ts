import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { hasOllama, startOllama } from "../support/real-servers.ts";
import { newUser } from "../support/tenure.ts";
import { summarised, writeSuite } from "./evals.fixture.ts";

const canUnshare = spawnSync("unshare", ["-rn", "ip", "link", "set", "lo", "up"]).status === 0;

/** A scorer that passes if a caller without the key is refused, at the port that the server has printed. */
const STRANGER = `import { execFileSync } from "node:child_process";
export default async () => {
  const tenure = (...args) => execFileSync(process.execPath, [process.argv[1], ...args], { encoding: "utf8" });
  const [, address] = /Listening on (\\S+)/.exec(tenure("logs", "last"));
  return (await fetch(\`http://\${address}/api/tags\`)).status === 401;
};`;

describe.skipIf(!hasOllama || !canUnshare)("a served Ollama (needs ollama on PATH, and user namespaces)", () => {
  it("answers only its run, unless the host allows no private network", async () => {
    await using library = await startOllama();
    const user = newUser({ OLLAMA_MODELS: join(library.folder, "models"), OLLAMA_NO_CLOUD: "1", HOME: library.folder });
    user.write("stranger.mjs", STRANGER);
    const serve = { command: "OLLAMA_HOST={{host}}:{{port}} ollama serve", ready: "/api/version" };
    const suite = writeSuite(user, {
      rows: [{ question: "How many?", expected: "18" }],
      scorers: [{ type: "number" }, { type: "module", path: "stranger.mjs" }],
      targets: [{ name: "ollama", api: "openai", model: "m", serve }],
    });
    expect((await summarised(user, "eval", suite)).totals).toMatchObject({ passed: 1 });

    user.env.PATH = `${dirname(user.write("denying/unshare", "#!/bin/sh\nexit 1", 0o755))}:${user.env.PATH}`;
    expect((await summarised(user, "eval", suite)).totals).toMatchObject({ failed: 1 });
    expect(await user.ok("logs", "last")).toContain("its other accounts can call this server");
  });
});
