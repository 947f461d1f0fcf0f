import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { modelSaying } from "../support/model-file.ts";
import { EIGHTEEN, hasLlamaServer, llamaCommand } from "../support/real-servers.ts";
import { newUser } from "../support/tenure.ts";
import { numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { served, startsIn, traceOf, userWithIsland } from "./evals-serve.fixture.ts";

describe("a served target", () => {
  const ours = (more = {}) => served("ours", "data.jsonl", "expected", more);

  it("that asks for nothing runs on a machine with no units, one server at a time, each with a key of its own", async () => {
    const user = newUser({ REPLAY_TRACE: "trace.jsonl" });
    user.write("trace.jsonl", "");
    const targets = ["expected", "question"].map((field) => served(field, "data.jsonl", field, { needs: undefined }));
    expect(await summarised(user, "eval", writeSuite(user, { targets }))).toMatchObject({
      totals: { passed: 10, failed: 10 },
    });
    expect(traceOf(user).filter(({ field }, index, all) => field !== all[index - 1]?.field)).toHaveLength(2);
    const keys = new Set(startsIn(user).map(({ key }) => key));
    const log = (await user.ok("history", "--json")) + (await user.ok("logs", "last"));
    expect(log).toMatch(/loading \w+, with /);
    expect([...keys].map((key) => [key.length, log.includes(key)])).toEqual(Array(2).fill([64, false]));
  });

  it.skipIf(!hasLlamaServer)(
    "can be llama.cpp, which then answers only its run (needs llama-server on PATH)",
    async () => {
      const user = await userWithIsland();
      writeFileSync(join(user.folder, "model.gguf"), modelSaying(EIGHTEEN));
      const command = `echo {{port}} >port; exec ${llamaCommand("model.gguf", "{{port}}").join(" ")}`;
      // The server stops after its last answer. So the stranger calls once, as the first is scored, and `-j` holds the rest back.
      user.write(
        "stranger.mjs",
        `import { readFileSync } from "node:fs";
      const url = () => \`http://127.0.0.1:\${readFileSync(new URL("port", import.meta.url), "utf8").trim()}/v1/chat/completions\`;
      let reply;
      export default async () => (await (reply ??= fetch(url(), { method: "POST", body: "{}" }))).status === 401;`,
      );
      const scorers = [{ type: "number" }, { type: "module", path: "stranger.mjs" }];
      const targets = [{ name: "llama", api: "openai", model: "m", serve: { command } }];
      const run = await summarised(
        user,
        "eval",
        writeSuite(user, { rows: [...numbers(39), { question: "Last", expected: "18" }], scorers, targets }),
        "-j",
        "4",
      );
      expect(run.totals).toMatchObject({ passed: 2, failed: 38 });
      expect((await rowsOf(user)).filter((row) => row.attempts === 1 && row.claim)).toHaveLength(40);
    },
  );

  it("is refused before anything runs if no island could ever hold it", async () => {
    const user = await userWithIsland();
    const refused = await user.run("eval", writeSuite(user, { targets: [ours({ needs: { units: 4 } })] }));
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Nothing here could ever give") });
    expect(await user.json("runs")).toEqual([]);
  });
});
