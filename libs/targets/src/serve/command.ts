import type { ApiTarget } from "@tenure/evals/suite";
import { baseUrlOf } from "../address.ts";
import { inPrivateNetwork } from "./private-network.ts";

type Command = readonly string[];

const VLLM = /\bvllm serve\b|\bvllm\.entrypoints\./;
const SGLANG = /\bsglang serve\b|\bsglang\.launch_server\b/;

/** With variables and redirections at most. A longer script may pull a model, for which it needs the network. */
const ONLY_OLLAMA =
  /^(\S*sh -c )?((exec|env|\w+=("[^"]*"|'[^']*'|[^\s"';&|]*)) +)*[^\s;&|]*ollama serve( *\d?>+[& ]?[^\s;&|<>]+)*\s*$/;

/** A container shares neither loopback nor files with its host. */
const CONTAINER = /\b(docker|podman)\b/;

const isScriptOf = (program: RegExp, command: Command): boolean =>
  command.some((word) => /\s/.test(word) && program.test(word));

const beforePort = (command: Command, flags: string): Command =>
  command.map((word) => word.replace(/--port[= ]/, (port) => `${flags} ${port}`));

/** Unless told otherwise vLLM listens on every address, and its key guards only some of its routes. */
const vllmOnLoopback = (command: Command): Command =>
  isScriptOf(VLLM, command) ? beforePort(command, "--host {{host}}") : [...command, "--host", "{{host}}"];

const CONFIG = '--config "$TENURE_SERVE_CONFIG"';

const WRITE_CONFIG = `
folder=$(mktemp -d) || exit
trap 'rm -r "$folder"' EXIT
trap : TERM
export TENURE_SERVE_CONFIG="$folder/key.yaml"
printf 'api-key: |-\\n  %s\\n' "$TENURE_SERVE_KEY" >"$TENURE_SERVE_CONFIG"`;

/** SGLang reads its key from no variable, and every account can see a command line. So it gets a private file. */
const sglangWithKey = (command: Command): Command =>
  isScriptOf(SGLANG, command)
    ? ["sh", "-c", `${WRITE_CONFIG}\n"$@"`, "tenure", ...beforePort(command, CONFIG)]
    : ["sh", "-c", `${WRITE_CONFIG}\n"$@" ${CONFIG}`, "tenure", ...command];

function guarded(spec: ApiTarget, command: Command): Command {
  const line = command.join(" ");
  if (CONTAINER.test(line)) return command;
  if (VLLM.test(line) && !/--(host|uds|config)\b/.test(line)) return vllmOnLoopback(command);
  if (SGLANG.test(line) && !/--(api-key|config)\b/.test(line)) return sglangWithKey(command);
  const { protocol, hostname, port } = baseUrlOf(spec, 1);
  if (!ONLY_OLLAMA.test(line) || protocol !== "http:" || !/^(127\.0\.0\.1|localhost)$/.test(hostname)) return command;
  return inPrivateNetwork(command, spec.baseUrl.includes("{{port}}") ? "{{port}}" : port || "80");
}

/** A served target's command, with `{{host}}` filled, and with what its server needs to answer only this eval. */
export const serverCommand = (spec: ApiTarget): Command =>
  guarded(spec, spec.serve?.command ?? []).map((word) => word.replaceAll("{{host}}", "127.0.0.1"));
