// A model server for `serve` targets, which answers each question with what a file says one model answered.
// Usage: node replay-server.mjs PORT FILE FIELD. It logs each start and each call to REPLAY_TRACE, as a JSON line.
// Like llama-server, it demands the key in LLAMA_API_KEY of all but GET /health.
// REPLAY_FAULT is one of: dies-once, sickens-once, always-dies, never-ready, crashes-at-start, stubborn-child.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [port, file, field] = process.argv.slice(2);
const { REPLAY_TRACE, REPLAY_FAULT, TENURE_CLAIM, LLAMA_API_KEY } = process.env;
const CALLS_BEFORE_DYING = 3;

const isFirstStart = !readFileSync(REPLAY_TRACE, "utf8").includes("started");
const trace = (entry) => appendFileSync(REPLAY_TRACE, `${JSON.stringify({ field, claim: TENURE_CLAIM, ...entry })}\n`);
trace({ started: process.pid, key: LLAMA_API_KEY });
console.log(`loading ${field}, with ${LLAMA_API_KEY}`);

if (REPLAY_FAULT === "crashes-at-start") {
  console.error("CUDA out of memory");
  process.exit(1);
}
if (REPLAY_FAULT === "stubborn-child") {
  trace({ started: spawn("sh", ["-c", "trap '' TERM; exec sleep 600"], { stdio: "ignore" }).pid });
}

const rows = readFileSync(file, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const answers = new Map(rows.map((row) => [row.question, field.split(".").reduce((value, name) => value[name], row)]));
const dies = REPLAY_FAULT === "always-dies" || (REPLAY_FAULT === "dies-once" && isFirstStart);
let calls = 0;

createServer(async (request, response) => {
  const isSick = REPLAY_FAULT === "sickens-once" && isFirstStart && calls >= CALLS_BEFORE_DYING;
  if (isSick || REPLAY_FAULT === "never-ready") return response.writeHead(503).end();
  if (request.method === "GET") return response.end();
  if (request.headers.authorization !== `Bearer ${LLAMA_API_KEY}`) return response.writeHead(401).end();
  const body = await json(request).catch(() => undefined);
  if (body === undefined) return response.destroy();
  if (++calls > CALLS_BEFORE_DYING && dies) process.exit(7);
  const question = body.messages.at(-1).content;
  const content = answers.get(question);
  trace({ asked: question.length });
  const usage = { prompt_tokens: question.length, completion_tokens: content.length };
  response.writeHead(200, { "content-type": "application/json" });
  return response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }], usage }));
}).listen(Number(port), "127.0.0.1");
