import { once } from "node:events";
import { type IncomingMessage, type RequestOptions, request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { startModelServer } from "../support/model-server.ts";
import { newUser, type User } from "../support/tenure.ts";

/** Unlike `fetch`, it sends any header as given. */
export async function open(url: string, options: RequestOptions = {}): Promise<IncomingMessage> {
  const sent = request(url, { agent: false, ...options }).end();
  onTestFinished(() => void sent.destroy());
  const [response] = await once(sent, "response");
  return response.on("error", () => {});
}

export function clientOf(url: string) {
  async function get(path: string, options?: RequestOptions) {
    const response = await open(url + path, options);
    const body = await text(response);
    const isJson = response.headers["content-type"]?.startsWith("application/json");
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(body) : body };
  }

  async function json(path: string) {
    const { status, body } = await get(path);
    if (status !== 200) throw new Error(`${path} answered ${status}: ${body.error}`);
    return body;
  }

  /** Gathers the events of a stream as they come. */
  async function listen(query = "", options?: RequestOptions) {
    const response = await open(`${url}/api/events${query}`, options);
    let received = "";
    response.setEncoding("utf8").on("data", (chunk) => {
      received += chunk;
    });
    const events = () => Array.from(received.matchAll(/^id: \d+\ndata: (.*)\n\n/gm), ([, data]) => JSON.parse(data));
    return { response, events, received: () => received };
  }

  const ready = () => expect.poll(async () => (await get("/readyz")).status).toBe(200);
  return { url, get, json, listen, ready };
}

/** `tenure serve` on a free port. */
export async function serve(user: User, ...flags: string[]) {
  const running = user.start("serve", "--port", "0", ...flags);
  await Promise.race([running.shows(/^http:.*\n/m), running.done]);
  if (running.output.stdout === "") throw new Error(running.output.stderr);
  return { ...running, ...clientOf(running.output.stdout.trim()) };
}

/** It would run, if any page took it for markup. */
export const HOSTILE = `<img src=x onerror="document.title='owned'"></script>`;

const SUMS = Array.from({ length: 60 }, (_, n) => `${n} + 1,${n + 1}`);

/** A store with a rewound workflow, a throttled run, a running job and a waiting one, all made by real commands. */
export async function filledStore() {
  const user = newUser();
  const models = await startModelServer(({ index, prompt, model }) => {
    if (index === 3) return { status: 429, headers: { "retry-after-ms": "1" } };
    const n = Number.parseInt(prompt, 10);
    return model === "weak" && n % 3 === 0 ? `${HOSTILE} I cannot say.` : `It is ${n + 1}.`;
  });
  onTestFinished(() => models.close());
  user.write("sums.csv", ["question,answer", ...SUMS].join("\n"));
  const suite = {
    name: "sums",
    threshold: 0.5,
    evals: [
      {
        name: "add",
        dataset: { path: "sums.csv", expected: "answer" },
        prompt: "{{question}}",
        scorers: [{ type: "number" }],
      },
    ],
    targets: ["weak", "strong"].map((name) => ({
      name,
      api: "openai",
      model: name,
      baseUrl: models.baseUrl,
      provider: "local",
    })),
  };
  const steps = [
    { name: "prepare", run: ["printf", "%s\\n\\033[32m10%%\\r100%%\\033[0m\\n", HOSTILE] },
    { name: "train", run: ["true"], needs: { units: 2 } },
  ];

  await user.ok("island", "add", "pool", "--units", "4");
  const [{ task: workflow }, { run }] = await Promise.all([
    user.json("submit", user.write("finetune.json", JSON.stringify({ name: "finetune", steps }))),
    user.json("eval", user.write("sums.json", JSON.stringify(suite))),
  ]);
  await user.ok("rewind", workflow, "--to", "train");
  const job = user.start("run", "--units", "3", "--", "sh", "-c", "echo started; sleep 600");
  await job.shows("started\n");
  const waiter = user.start("run", "--units", "2", "--", "sleep", "601");
  await waiter.shows(/wait/i);
  return { user, workflow, run, job, waiter };
}
