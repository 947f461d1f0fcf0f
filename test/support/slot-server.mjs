// A model server for `serve` targets that works on a few calls at once and queues the rest. It answers with the prompt's last word.
// Usage: node slot-server.mjs PORT SLOTS REPLY_MS [LOAD_MS]. It logs what it does to trace.jsonl, and never spins.
// LOAD_MS counts from the first start in that trace, so that replicas are ready together.
// While a file named `hold` exists, it answers nothing. A prompt that starts with Crash kills it.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [port, slots, replyMs, loadMs = 0] = process.argv.slice(2).map(Number);
const { TENURE_CLAIM: claim } = process.env;
const trace = (entry) => appendFileSync("trace.jsonl", `${JSON.stringify({ claim, at: Date.now(), ...entry })}\n`);

const waiting = [];
let busy = 0;

async function work() {
  if (busy < slots) busy += 1;
  else await new Promise((start) => waiting.push(start));
  await sleep(replyMs);
  while (existsSync("hold")) await sleep(20);
  if (waiting.length > 0) waiting.shift()();
  else busy -= 1;
}

trace({ started: process.pid });
process.on("SIGTERM", () => {
  trace({ stopped: true });
  process.exit();
});
const [first] = readFileSync("trace.jsonl", "utf8").split("\n");
await sleep(JSON.parse(first).at + loadMs - Date.now());

createServer(async (request, response) => {
  if (request.method === "GET") return response.end();
  const body = await json(request).catch(() => undefined);
  if (body === undefined) return response.destroy();
  const words = body.messages.at(-1).content.split(" ");
  trace({ asked: words[0] });
  if (words[0] === "Crash") process.exit(7);
  await work();
  trace({ answered: words.at(-1) });
  response.writeHead(200, { "content-type": "application/json" });
  return response.end(JSON.stringify({ choices: [{ message: { content: words.at(-1) }, finish_reason: "stop" }] }));
}).listen(port, "127.0.0.1");
