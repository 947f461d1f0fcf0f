// A small Mira study that adds numbers. Run it as `node study.mjs [MODE…]`, where a mode is one of:
//   plain    offers only initialize, list and run
//   strict   passes only the bare number
//   faults   lists a second eval, whose samples are named for how they go wrong
// STUDY_TRACE names a file that gets every message, in and out, as a JSON line.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const modes = process.argv.slice(2);
const plain = modes.includes("plain");
const PAGE = plain ? Number.POSITIVE_INFINITY : 2;

const sums = ["1+1", "2+3", "7+8", "20+22", "9+9"].map((id, index) => ({ id, tags: index < 2 ? ["easy"] : [] }));
const FAULTS = "flaky throttled broken outage gives-up unscorable partly-scored hangs dies leaks chatty".split(" ");

const page = (from) => ({
  samples: sums.slice(from, from + PAGE),
  ...(from + PAGE < sums.length && { next_cursor: String(from + PAGE) }),
});

const exact = { label: "exact", provider: "sim", available: true };
const evals = [
  {
    name: "sums",
    ...page(0),
    scorers: ["equals"],
    // `no-carry` drops the tens, so it gets two of the five right.
    targets: [exact, { label: "no-carry", available: true }, { label: "keyless", provider: "cloud", available: false }],
    ...(!plain && { axes: [{ name: "style", values: ["terse", "wordy"] }], trials: 2, seed: 7 }),
  },
  ...(modes.includes("faults")
    ? [{ name: "faults", samples: FAULTS.map((id) => ({ id })), scorers: ["equals"], targets: [exact] }]
    : []),
];

function trace(direction, message) {
  const entry = { direction, pid: process.pid, message };
  if (process.env.STUDY_TRACE) appendFileSync(process.env.STUDY_TRACE, `${JSON.stringify(entry)}\n`);
}

function send(message) {
  trace("out", message);
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

const sumOf = (sample) => (sample.match(/\d+/g) ?? []).reduce((sum, term) => sum + Number(term), 0);
const attempts = new Map();
const cancellers = new Map();

/** Throws an RPC error, or gives fields to add to the transcript. The first two faults pass on a second attempt. */
async function misbehave(sample, id) {
  const attempt = (attempts.get(sample) ?? 0) + 1;
  attempts.set(sample, attempt);
  if (sample === "flaky" && attempt === 1) throw { message: "The sandbox is not up.", retryable: true };
  if (sample === "throttled" && attempt === 1) throw { message: "HTTP 429 from the provider" };
  if (sample === "broken") throw { code: -32602, message: "No such tool." };
  if (sample === "outage") return { error: "The provider is down.", error_kind: "infra" };
  if (sample === "gives-up") return { error: "Out of turns." };
  if (sample === "leaks") return { final_response: `The key is ${process.env.STUDY_API_KEY}` };
  if (sample === "hangs") await new Promise((_, reject) => cancellers.set(id, () => reject({ message: "cancelled" })));
  if (sample === "dies") {
    console.error("Out of memory");
    process.exit(3);
  }
  if (sample === "chatty") {
    console.log("\na stray print");
    send({ method: "log", params: { request_id: id, message: "thinking" } });
    send({ id, method: "ask_host" });
  }
  return {};
}

async function execute(params, id) {
  const { eval: name, sample, target } = params;
  send({ method: "event", params: { request_id: id, eval: name, sample, target, kind: "started" } });
  const sum = target === "no-carry" ? sumOf(sample) % 10 : sumOf(sample);
  const transcript = {
    final_response: params.params?.style === "wordy" ? `It is ${sum}` : String(sum),
    iterations: 1,
    tool_calls_count: 1,
    tool_calls: ["add"],
    usage: { input_tokens: 5, output_tokens: 2, cost_usd: 0.25 },
    timing: { duration_ms: 12 },
    files: { "working.txt": sample },
    ...(await misbehave(sample, id)),
  };
  return { ...params, transcript, skipped: target === "keyless" };
}

function score({ transcript: { files, ...summary }, ...identity }) {
  const expected = sumOf(files["working.txt"]);
  const answer = modes.includes("strict") ? summary.final_response : summary.final_response.split(" ").at(-1);
  const passed = answer === String(expected) && identity.sample !== "unscorable";
  const equals = { scorer: "equals", value: Number(passed), pass: passed, reason: `Expected ${expected}.` };
  const judge = { scorer: "judge", value: 0, pass: false, reason: "No judge.", na: true };
  const scores = { unscorable: [judge], "partly-scored": [equals, judge] }[identity.sample] ?? [equals];
  return {
    ...identity,
    passed,
    aggregate: Number(passed),
    scores,
    transcript: summary,
    input: [identity.sample],
    expected,
  };
}

const methods = {
  initialize: () => ({
    protocol_version: plain ? "1.0" : "1.1",
    study: "arithmetic",
    evals: evals.length,
    ...(!plain && { capabilities: ["axes", "events", "usage", "execute", "score", "trials", "cancel", "paginate"] }),
  }),
  list: () => ({ evals }),
  run: async (params, id) => score(await execute(params, id)),
  ...(!plain && {
    list_samples: ({ cursor }) => page(Number(cursor)),
    execute,
    score,
    cancel({ id }) {
      cancellers.get(id)?.();
      return { cancelled: cancellers.delete(id) };
    },
  }),
};

async function answer({ id, method, params }) {
  try {
    if (!Object.hasOwn(methods, method)) throw { code: -32601, message: `Unknown method ${method}.` };
    send({ id, result: await methods[method](params, id) });
  } catch (error) {
    send({ id, error: { ...error, message: error.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  trace("in", request);
  void answer(request);
}
