import { describe, expect, it } from "vitest";
import { modelSaying } from "../support/model-file.ts";
import { hasLlamaServer, hasOllama, startLlamaServer, startOllama } from "../support/real-servers.ts";
import { open } from "./targets.fixture.ts";

const model = modelSaying(["Is it", " 18?", " No.", "</think>", "It is 7"]);

const llama = (format) => (opening) => {
  const template = `{% for m in messages %}{{ m.content }}{% endfor %}{% if add_generation_prompt %}${opening}{% endif %}`;
  return startLlamaServer({ model, args: ["--chat-template", template, "--reasoning-format", format] });
};

for (const [program, isThere, start] of [
  ["llama-server", hasLlamaServer, llama("none")],
  ["ollama", hasOllama, (opening) => startOllama({ models: { m: model }, opening })],
] as const) {
  describe.skipIf(!isThere)(`a cut-off reply of a real server (needs ${program} on PATH)`, () => {
    it.each([
      ["Answer: <think>\n", { text: "", reasoning: "Is it 18?" }],
      ["Answer: <think></think>\n", { text: "Is it 18?" }],
    ])("is read as its template says, which ends in %j", async (opening, expected) => {
      await using server = await start(opening);
      for (const api of ["openai", "anthropic"]) {
        const { reply } = await open({
          kind: "api",
          api,
          model: "m",
          baseUrl: server.baseUrl,
          params: { maxTokens: 2 },
        });
        expect(await reply()).toMatchObject(expected);
      }
    });
  });
}
