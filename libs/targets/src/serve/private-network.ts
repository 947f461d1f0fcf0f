import { KEY_HEADER } from "./key.ts";

/**
 * A Node program that runs twice. Outside, it takes the port and hands it in. Inside, it starts the server, which
 * finds the same port free there, and passes on the calls that carry the key.
 */
const GATE = `
const [enter, port, ...command] = process.argv.slice(1);
const run = ([program, ...args], ...more) =>
  child_process.spawn(program, args, { stdio: [0, 1, 2, ...more] })
    .on("error", fail)
    .on("exit", (code, signal) => process.exit(code ?? 128 + os.constants.signals[signal]));
function fail({ message }) {
  console.error(message);
  process.exit(1);
}
const digest = (text) => require("crypto").createHash("sha256").update(String(text).trim()).digest("hex");
function pass(incoming, response) {
  const { method, url: path, headers } = incoming;
  if (digest(headers["${KEY_HEADER}"]) !== digest(process.env.TENURE_SERVE_KEY)) return response.writeHead(401).end();
  const call = http.request({ host: "127.0.0.1", port, method, path, headers }, (answer) =>
    stream.pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}));
  call.on("error", () => response.destroy());
  response.on("close", () => call.destroy());
  incoming.pipe(call);
}
if (process.send) {
  process.once("message", (_, listener) => http.createServer(pass).listen(listener));
  run(command);
} else {
  const listener = net.createServer((early) => early.destroy()).on("error", fail).listen(port, "127.0.0.1", () =>
    run(["sh", "-c", enter, "sh", process.execPath, ...process.execArgv, ...process.argv.slice(1)], "ipc")
      .send("", listener, () => listener.close()));
}`;

/** In a user namespace, CUDA could not load its kernel module, and Ollama would quietly use the CPU. */
const LAUNCH = `
gate=$1 port=$2; shift 2
[ "$(id -u)" = 0 ] || as_root=--map-root-user
enter="exec unshare --net $as_root sh -c 'PATH=\\$PATH:/usr/sbin:/sbin ip link set lo up && exec \\"\\$@\\"' sh \\"\\$@\\""
if sh -c "$enter" sh test -x "$TENURE_NODE" 2>/dev/null; then
  nvidia-modprobe -u -c=0 2>/dev/null
  exec "$TENURE_NODE" -e "$gate" "$enter" "$port" "$@"
fi
echo "tenure: this host allows no private network, so its other accounts could call this Ollama." \\
  "Allow user namespaces and install iproute2. Or, to run it open, end the command with: ollama serve & wait" >&2
exit 1`;

/** Runs a server that knows no keys in a network namespace, which only the calls of its eval can enter. */
export const inPrivateNetwork = (command: readonly string[], port: string): readonly string[] => [
  ...["sh", "-c", LAUNCH, "tenure", GATE, port],
  ...command,
];
