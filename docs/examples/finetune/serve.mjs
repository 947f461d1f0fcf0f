// Serves a checkpoint through the OpenAI chat API, as vLLM would a real one.
// Usage: node serve.mjs CHECKPOINT PORT
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [checkpoint, port] = process.argv.slice(2);
const { slope, offset } = JSON.parse(readFileSync(checkpoint, "utf8"));

createServer(async (request, response) => {
  if (request.method !== "POST") return response.end("ready");
  const { messages } = await json(request);
  const content = String(Math.round(slope * messages.at(-1).content + offset));
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] }));
}).listen(port, "127.0.0.1");
