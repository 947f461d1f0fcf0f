// Model servers that batch continuously, behind one port and in a process of their own. Its argument is JSON: at each
// step, every `stepMs`, each of the `engines` sends one token to each of its calls, until they have had `tokens`. Every
// token is an event, a chunk and a write of its own. Half of the engines write as vLLM does, and half as llama.cpp.
// `GET /` tells the most calls that it has had at once since it was last asked.
import { randomBytes } from "node:crypto";
import { createServer } from "node:http";

const { engines, stepMs, tokens } = JSON.parse(process.argv[2]);
const WORDS = 'First| we| add| the| 1|6| eggs|,| so| "|3| ×| 4|"| is| \\(|12|\\)|.\n\n| Then| she| sells| them'.split(
  "|",
);
const MODEL = "Qwen/Qwen2.5-7B-Instruct";

const vllm = ({ id, created }, delta, reason) =>
  `{"id":"${id}","object":"chat.completion.chunk","created":${created},"model":"${MODEL}","choices":[{"index":0,"delta":${delta},"logprobs":null,"finish_reason":${reason},"token_ids":null}]}`;
const llama = ({ id }, delta, reason) =>
  `{"choices":[{"finish_reason":${reason},"index":0,"delta":${delta}}],"created":${seconds()},"id":"${id}","model":"${MODEL}","system_fingerprint":"b9222-9a532ae4b","object":"chat.completion.chunk"}`;

const seconds = () => Math.floor(Date.now() / 1000);
const deltas = WORDS.map((content) => JSON.stringify({ content }));
const usage = JSON.stringify({ choices: [], usage: { prompt_tokens: 20, completion_tokens: tokens } });
const batches = Array.from({ length: engines }, () => new Set());
let [calls, open, most] = [0, 0, 0];

/** Past Node's framing, which would leave this process too slow to keep its pace. */
function send({ response }, data) {
  const event = `data: ${data}\n\n`;
  response.socket?.write(`${Buffer.byteLength(event).toString(16)}\r\n${event}\r\n`);
}

function step(engine) {
  const chunk = engine % 2 === 0 ? vllm : llama;
  for (const call of batches[engine]) {
    if (call.sent === 0) send(call, chunk(call, '{"role":"assistant","content":""}', null));
    const isLast = ++call.sent === tokens;
    send(call, chunk(call, isLast ? '{"content":" ok"}' : deltas[(call.number + call.sent) % deltas.length], null));
    if (!isLast) continue;
    for (const data of [chunk(call, "{}", '"stop"'), usage, "[DONE]"]) send(call, data);
    call.response.end();
    batches[engine].delete(call);
    open -= 1;
  }
}

const server = createServer((request, response) => {
  request.resume();
  if (request.method === "GET") {
    response.end(JSON.stringify({ most }));
    most = 0;
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" }).flushHeaders();
  const id = `chatcmpl-${randomBytes(16).toString("hex")}`;
  batches[calls % engines].add({ response, id, created: seconds(), number: calls++, sent: 0 });
  most = Math.max(most, ++open);
});
for (const engine of batches.keys()) setTimeout(() => setInterval(step, stepMs, engine), (engine * stepMs) / engines);
// The backlog is uvicorn's, under which vLLM runs.
server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }, () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
