// An example server, and not a language model: it works out arithmetic, and answers in OpenAI's chat format.
// Usage: node calculator.js PORT HABIT [CAPACITY]. With a capacity, it refuses calls beyond that many at once.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [port, habit, capacity = Number.POSITIVE_INFINITY] = process.argv.slice(2);

const OPERATIONS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };

const productsFirst = (terms) =>
  Math.max(
    1,
    terms.findIndex((term) => term === "*" || term === "/"),
  );

/** Which operator each habit takes next, and what it keeps of each result. */
const HABITS = {
  careful: { next: productsFirst, keep: (value) => value },
  hasty: { next: () => 1, keep: (value) => value },
  rounding: { next: productsFirst, keep: Math.round },
};

function workOut(question) {
  const { next, keep } = HABITS[habit];
  const terms = question.match(/\d+(\.\d+)?|[-+*/]/g);
  const steps = [];
  while (terms.length > 1) {
    const at = next(terms);
    const [left, operator, right] = terms.slice(at - 1, at + 2);
    const value = keep(OPERATIONS[operator](Number(left), Number(right)));
    steps.push(`${left} ${operator} ${right} = ${value}.`);
    terms.splice(at - 1, 3, value);
  }
  return { steps, answer: terms[0] };
}

const countWords = (text) => text.split(/\s+/).length;

async function complete({ messages }) {
  const prompt = messages.map(({ content }) => content).join("\n");
  const { steps, answer } = workOut(messages.at(-1).content);
  const content = prompt.includes("verbose") ? `${steps.join(" ")} The answer is ${answer}` : String(answer);
  await sleep(25 + 2 * countWords(content));
  return {
    choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: countWords(prompt), completion_tokens: countWords(content) },
  };
}

let busy = 0;

async function respond(request) {
  if (request.method === "GET") return [200, { status: "ready" }];
  if (busy >= Number(capacity)) return [429, { error: { message: "Too many requests." } }];
  busy += 1;
  try {
    return [200, await complete(await json(request))];
  } catch {
    return [400, { error: { message: "Ask me a sum, such as 2 + 3 * 4." } }];
  } finally {
    busy -= 1;
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await respond(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(port), "127.0.0.1", () =>
  console.log(`The ${habit} calculator is on port ${server.address().port}`),
);

// Started with a channel to its parent, it does not outlive that parent.
process.on("disconnect", () => process.exit());
