import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, it } from "vitest";
import { listening, open } from "./targets.fixture.ts";

const CUT_OFF = { choices: [{ text: "Is it 7", message: { content: "Is it 7" }, finish_reason: "length" }] };
const AS_REASONING = { text: "", reasoning: "Is it 7" };
const AS_ANSWER = { text: "Is it 7" };

const render = ({ messages, chat_template_kwargs }) => {
  const isOff = chat_template_kwargs?.enable_thinking === false || messages[0].content.includes("/no_think");
  return `${messages[0].content}<|assistant|><think>\n${isOff ? "</think>\n" : ""}`;
};

const tokenizer = (key) => ({
  "/tokenize": (body) => ({ tokens: [...Buffer.from(render(body))] }),
  "/detokenize": ({ tokens }) => ({ [key]: Buffer.from(tokens).toString() }),
});

/** A server that cuts every answer off. An endpoint gives JSON, or a status. */
async function openWith(endpoints, spec = {}) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const isCall = request.url.startsWith("/v1/");
    if (!isCall) asked.push(request.url);
    const answer = isCall ? CUT_OFF : (endpoints[request.url]?.(body) ?? 404);
    response.writeHead(typeof answer === "number" ? answer : 200).end(JSON.stringify(answer));
  });
  const baseUrl = `http://127.0.0.1:${await listening(server)}/v1`;
  return { asked, ...(await open({ kind: "api", api: "openai", model: "m", baseUrl, ...spec })) };
}

it.each([
  ["llama.cpp", { "/apply-template": (body) => ({ prompt: render(body) }) }],
  ["vLLM", tokenizer("prompt")],
  ["SGLang", tokenizer("text")],
])("learns from %s whether a cut-off reply began inside its reasoning", async (_, endpoints) => {
  const { reply } = await openWith(endpoints);
  expect(await reply()).toMatchObject(AS_REASONING);
  expect(await reply({ prompt: "Say it. /no_think" })).toMatchObject(AS_ANSWER);
  expect(await reply({ settings: { chat_template_kwargs: { enable_thinking: false } } })).toMatchObject(AS_ANSWER);
  expect(await reply()).toMatchObject(AS_REASONING);
});

it("asks a server that does not tell only once", async () => {
  const { reply, asked } = await openWith({});
  for (const each of await Promise.all([reply(), reply(), reply()])) expect(each).toMatchObject(AS_ANSWER);
  expect(asked).toEqual(["/apply-template", "/tokenize"]);
});

it("asks a server that was busy again", async () => {
  const answers = [503, { prompt: "<think>" }, 503];
  const { reply } = await openWith({ "/apply-template": () => answers.shift() });
  expect([await reply(), await reply(), await reply()]).toMatchObject([AS_ANSWER, AS_REASONING, AS_REASONING]);
});

it("reads a prompt that gets no template by itself", async () => {
  const { reply, asked } = await openWith({}, { api: "openai-completions" });
  expect([await reply({ prompt: "Q: 3 + 4? <think>\n" }), await reply()]).toMatchObject([AS_REASONING, AS_ANSWER]);
  expect(asked).toEqual([]);
});
