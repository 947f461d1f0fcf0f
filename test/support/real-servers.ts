import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "@tenure/targets";
import { modelSaying } from "./model-file.ts";

const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, program)));

/** For `describe.skipIf`. `.ci/run` installs both. */
export const hasLlamaServer = isOnPath("llama-server");
export const hasOllama = isOnPath("ollama");

export const EIGHTEEN = ["The answer", " is", " 18"];

export interface RealServer extends AsyncDisposable {
  /** `http://127.0.0.1:PORT` */
  readonly origin: string;
  /** `http://127.0.0.1:PORT/v1` */
  readonly baseUrl: string;
  /** What the server has printed so far. */
  log(): string;
  close(): Promise<void>;
}

interface Launch {
  readonly command: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly isUp: (origin: string) => Promise<boolean>;
}

/** The server gets a folder as its home and nothing of the environment but PATH, so no key or proxy is in its reach. */
async function launch(prepare: (folder: string, port: number) => Launch): Promise<RealServer & { folder: string }> {
  const folder = mkdtempSync(join(tmpdir(), "tenure-model-"));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const { command, env, isUp } = prepare(folder, port);
  const [program = "", ...args] = command;
  // A group of its own, since Ollama runs each model in a child.
  const child = spawn(program, args, { env: { PATH: process.env.PATH, HOME: folder, ...env }, detached: true });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const kill = (): void => {
    if (child.pid !== undefined && isRunning()) process.kill(-child.pid, "SIGKILL");
  };
  process.on("exit", kill);
  const close = async (): Promise<void> => {
    kill();
    process.off("exit", kill);
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  while (!(await isUp(origin).catch(() => false))) {
    if (!isRunning()) throw new Error(`${program} exited:\n${log}`);
    await sleep(25);
  }
  return { origin, baseUrl: `${origin}/v1`, folder, log: () => log, close, [Symbol.asyncDispose]: close };
}

export const llamaCommand = (model: string, port: number | string, ...more: string[]): string[] => [
  ...["llama-server", "-m", model, "--host", "127.0.0.1", "--port", String(port), "-t", "1", "--offline"],
  ...more,
];

interface LlamaOptions {
  readonly model?: Buffer;
  readonly args?: readonly string[];
}

/** llama.cpp's server on loopback, with its model loaded. It takes any name for the model. */
export const startLlamaServer = ({
  model = modelSaying(EIGHTEEN),
  args = [],
}: LlamaOptions = {}): Promise<RealServer> =>
  launch((folder, port) => {
    writeFileSync(join(folder, "model.gguf"), model);
    return {
      command: llamaCommand(join(folder, "model.gguf"), port, ...args),
      isUp: async (origin) => (await fetch(`${origin}/health`)).ok,
    };
  });

/** ChatML in Go's template language. Ollama looks in it for the tags of reasoning and tool calls. */
const OLLAMA_TEMPLATE = [
  "{{ if .Tools }}<|im_start|>system\n{{ .Tools }}<|im_end|>\n{{ end }}",
  "{{ range .Messages }}<|im_start|>{{ .Role }}\n",
  "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}",
  "{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}",
  '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}',
  "<|im_end|>\n{{ end }}<|im_start|>assistant\n",
].join("");

interface OllamaOptions {
  /** By name. */
  readonly models?: Readonly<Record<string, Buffer>>;
  /** What the template puts at the start of the answer. */
  readonly opening?: string;
  /** Such as OLLAMA_CONTEXT_LENGTH or OLLAMA_MAX_QUEUE. */
  readonly env?: Readonly<Record<string, string>>;
}

/** Ollama on loopback. By default it has one model, `m`. */
export async function startOllama({
  models = { m: modelSaying(EIGHTEEN) },
  opening,
  env,
}: OllamaOptions = {}): Promise<RealServer & { folder: string }> {
  const server = await launch((folder, port) => ({
    command: ["ollama", "serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_MODELS: join(folder, "models"), OLLAMA_NO_CLOUD: "1", ...env },
    isUp: async (origin) => (await fetch(`${origin}/api/version`)).ok,
  }));
  const client = { PATH: process.env.PATH, HOME: server.folder, OLLAMA_HOST: server.origin };
  for (const [name, model] of Object.entries(models)) {
    const template = opening === undefined ? OLLAMA_TEMPLATE : `{{ .Prompt }}${opening}`;
    const modelfile = `FROM ./model.gguf\nTEMPLATE """${template}"""\nPARAMETER num_thread 1\n`;
    writeFileSync(join(server.folder, "model.gguf"), model);
    writeFileSync(join(server.folder, "Modelfile"), modelfile);
    await promisify(execFile)("ollama", ["create", name], { cwd: server.folder, env: client });
  }
  return server;
}
