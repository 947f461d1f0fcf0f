import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { hasOllama, startOllama } from "../support/real-servers.ts";
import { newUser } from "../support/tenure.ts";
import { summarised, writeSuite } from "./evals.fixture.ts";

const canUnshare = spawnSync("unshare", ["-rn", "ip", "link", "set", "lo", "up"]).status === 0;

describe.skipIf(!hasOllama || !canUnshare)("a served Ollama (needs ollama on PATH, and user namespaces)", () => {
  it("answers only its run, and where the host allows no private network starts only if told to", async () => {
    await using library = await startOllama();
    const user = newUser({ OLLAMA_MODELS: join(library.folder, "models"), OLLAMA_NO_CLOUD: "1", HOME: library.folder });
    const suiteWith = (ready: string, ending = "") => {
      const serve = { command: `OLLAMA_HOST={{host}}:{{port}} ollama serve${ending}`, ready };
      const targets = [{ name: "ollama", api: "openai", model: "m", serve }];
      return writeSuite(user, { rows: [{ question: "How many?", expected: "18" }], scorers: ["number"], targets });
    };
    /** A server that never counts as ready stays up for as long as the test needs. */
    async function statusWithoutKey() {
      const running = user.start("eval", suiteWith("/never"));
      await running.shows(/run \w+[:,]/);
      const address = async () => /Listening on (\S+)/.exec(await user.ok("logs", "last"))?.[1];
      await expect.poll(address, { interval: 200 }).toBeDefined();
      const { status } = await fetch(`http://${await address()}/api/tags`);
      running.child.kill("SIGTERM");
      await running.done;
      return status;
    }
    expect((await summarised(user, "eval", suiteWith("/api/version"))).totals).toMatchObject({ passed: 1 });
    expect(await statusWithoutKey()).toBe(401);

    user.env.PATH = `${dirname(user.write("denying/unshare", "#!/bin/sh\nexit 1", 0o755))}:${user.env.PATH}`;
    const refused = await user.run("eval", suiteWith("/api/version"));
    expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("ollama serve & wait") });
    expect(await user.ok("logs", "last")).not.toContain("Listening on");
    expect((await summarised(user, "eval", suiteWith("/api/version", " & wait"))).totals).toMatchObject({ passed: 1 });
  });
});
