import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "./figures.ts";

export const WITHOUT_ETCD = "Left out, because `etcd` and `etcdctl` are not on PATH. Debian and conda-forge have them.";

export const hasEtcd = (): boolean => ["etcd", "etcdctl"].every((program) => !spawnSync(program, ["--help"]).error);

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}`;
}

/** One durable node on loopback, with its default settings. */
export async function startEtcd() {
  const [url, peer] = [await freeAddress(), await freeAddress()];
  const flags = {
    "data-dir": scratchFolder(),
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn("etcd", args, { stdio: "ignore" });
  const exited = once(child, "exit");
  const isUp = (): Promise<boolean> =>
    fetch(`${url}/health`).then(
      (reply) => reply.ok,
      () => false,
    );
  while (!(await isUp())) {
    if (child.exitCode !== null) throw new Error(`etcd ${args.join(" ")} exited with ${child.exitCode}.`);
    await sleep(50);
  }
  return { url, stop: () => child.kill() && exited };
}
