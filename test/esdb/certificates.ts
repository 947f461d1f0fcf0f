import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServerCredentials } from "@grpc/grpc-js";

const SCRIPT = join(import.meta.dirname, "../../infra/eventstoredb/make-certificates.sh");

/** Made by the script that makes a real cluster's, so that it is tested too. */
export function makeCertificates() {
  const folder = mkdtempSync(join(tmpdir(), "tenure-certificates-"));
  execFileSync(SCRIPT, [], { env: { ...process.env, CERTS: folder, NODES: "1" }, stdio: "pipe" });
  const read = (name: string) => readFileSync(join(folder, "node1", name));
  return {
    caFile: join(folder, "ca", "ca.crt"),
    security: ServerCredentials.createSsl(null, [{ private_key: read("node.key"), cert_chain: read("node.crt") }]),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
