import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { inTurn, QUOTA_GONE, startModelServer } from "./model-server.ts";

const ANSWER = { text: "It is 7 °C.", toolCalls: [{ name: "weather", arguments: '{"city":"Oslo"}' }] };
const request = { model: "m", max_tokens: 9, messages: [{ role: "user" as const, content: "How cold?" }] };

describe("OpenAI's own client", () => {
  const completions = (server) =>
    new OpenAI({ baseURL: server.baseUrl, apiKey: "none", maxRetries: 0 }).chat.completions;

  it("reads the same answer, whole or streamed", async () => {
    await using server = await startModelServer(() => ANSWER);
    const whole = await completions(server).create(request);
    const stream = completions(server).stream({ ...request, stream_options: { include_usage: true } });
    for (const completion of [whole, await stream.finalChatCompletion()]) {
      expect(completion).toMatchObject({
        choices: [
          {
            finish_reason: "tool_calls",
            message: { content: ANSWER.text, tool_calls: [{ type: "function", function: ANSWER.toolCalls[0] }] },
          },
        ],
        usage: { prompt_tokens: 2, completion_tokens: 4 },
      });
    }
  });

  it("reads a refusal, an error in mid-stream and a stream cut short", async () => {
    const script = inTurn(QUOTA_GONE, { streamError: { message: "It broke." } }, { text: "abcd", fault: "truncate" });
    await using server = await startModelServer(script);
    await expect(completions(server).create(request)).rejects.toMatchObject({
      status: 429,
      code: "insufficient_quota",
    });
    await expect(completions(server).stream(request).done()).rejects.toThrow("It broke.");
    await expect(completions(server).stream(request).done()).rejects.toThrow("missing finish_reason");
  });
});

describe("Anthropic's own client", () => {
  const messages = (server) =>
    new Anthropic({ baseURL: server.origin, apiKey: "none", authToken: null, maxRetries: 0 }).messages;

  it("reads the same answer, whole or streamed", async () => {
    await using server = await startModelServer(() => ANSWER);
    const whole = await messages(server).create(request);
    for (const message of [whole, await messages(server).stream(request).finalMessage()]) {
      expect(message).toMatchObject({
        content: [
          { type: "text", text: ANSWER.text },
          { type: "tool_use", name: "weather", input: { city: "Oslo" } },
        ],
        stop_reason: "tool_use",
        usage: { input_tokens: 2, output_tokens: 4 },
      });
    }
  });

  it("reads an error in mid-stream", async () => {
    await using server = await startModelServer(() => ({ streamError: { type: "overloaded_error", message: "Busy" } }));
    await expect(messages(server).stream(request).done()).rejects.toThrow("overloaded_error");
  });
});
