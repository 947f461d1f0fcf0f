// A model server that batches continuously, for `serve`. Its arguments are the port and the size of its largest batch.
// A prompt is the number of tokens to write. A token takes 10 ms alone, and twice that in a full batch. Further calls
// wait in a queue, and none is refused. It sleeps until the next answer is due, so many can run side by side.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const TOKEN_MS = 10;
const [port, size] = process.argv.slice(2).map(Number);

const waiting = [];
/** Each ends when `steps` reaches its `lastStep`. The soonest is last. */
const batch = [];
let [steps, countedAt, timer] = [0, 0, undefined];
const stepMs = () => TOKEN_MS * (1 + batch.length / size);

function answer({ response, tokens }) {
  const choices = [{ message: { role: "assistant", content: "ok" }, finish_reason: "stop" }];
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ choices, usage: { prompt_tokens: 1, completion_tokens: tokens } }));
}

function advance() {
  const now = performance.now();
  steps += (now - countedAt) / stepMs();
  countedAt = now;
  while (batch.at(-1)?.lastStep <= steps) answer(batch.pop());
  for (const call of waiting.splice(0, size - batch.length)) {
    const lastStep = steps + call.tokens;
    batch.splice(batch.findLastIndex((other) => other.lastStep > lastStep) + 1, 0, { ...call, lastStep });
  }
  clearTimeout(timer);
  if (batch.length > 0) timer = setTimeout(advance, (batch.at(-1).lastStep - steps) * stepMs() + 1);
}

createServer(async (request, response) => {
  if (request.method === "GET") return response.end("{}");
  waiting.push({ response, tokens: Number((await json(request)).messages[0].content) });
  advance();
}).listen({ port, host: "127.0.0.1", backlog: 4096 });
