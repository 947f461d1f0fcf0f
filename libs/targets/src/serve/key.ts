import { createHmac, createPublicKey, diffieHellman, generateKeyPairSync, randomBytes } from "node:crypto";
import type { ApiTarget } from "@tenure/evals/suite";
import type { Environment } from "../secrets.ts";

/** Carries the key into a private network, beside whatever key the target names. */
export const KEY_HEADER = "x-tenure-key";

/** Tenure's own name for the key, the names that vLLM and llama.cpp read, and what runs the gate of a private network. */
export const serverEnvironment = (key: string): Record<string, string> => ({
  TENURE_SERVE_KEY: key,
  VLLM_API_KEY: key,
  LLAMA_API_KEY: key,
  TENURE_NODE: process.execPath,
});

/** For a server on this host: the key that the target names, or else a new one. */
export const serverKey = ({ apiKeyEnv }: ApiTarget, env: Environment): string =>
  (apiKeyEnv && env[apiKeyEnv]?.trim()) || randomBytes(32).toString("hex");

/** The target and the environment in which its calls carry the server's key. */
export function withServerKey<Spec extends ApiTarget>(spec: Spec, env: Environment, key: string): [Spec, Environment] {
  const variables = serverEnvironment(key);
  const hasOwn = spec.apiKeyEnv !== undefined && !(spec.apiKeyEnv in variables);
  // vLLM reads only this header, whichever API is called.
  const bearer = !hasOwn && { authorization: "TENURE_SERVE_BEARER" };
  const headersEnv = { [KEY_HEADER]: "TENURE_SERVE_KEY", ...bearer, ...spec.headersEnv };
  return [
    { ...spec, apiKeyEnv: hasOwn ? spec.apiKeyEnv : "TENURE_SERVE_KEY", headersEnv },
    { ...env, ...variables, TENURE_SERVE_BEARER: `Bearer ${key}` },
  ];
}

/** A server may print its key, so the relay has another. */
interface AgreedKeys {
  readonly serverKey: string;
  readonly relayKey: Buffer;
}

interface KeyOffer {
  readonly publicKey: string;
  /** The same on both sides. Throws if `theirs` is no public key. */
  agree(theirs: string): AgreedKeys;
}

/** One side of an X25519 exchange, by which two hosts come to share keys that no reader of the log can work out. */
export function offerKey(): KeyOffer {
  const { publicKey, privateKey } = generateKeyPairSync("x25519");
  return {
    publicKey: publicKey.export({ type: "spki", format: "der" }).toString("base64"),
    agree(theirs) {
      const other = createPublicKey({ key: Buffer.from(theirs, "base64"), type: "spki", format: "der" });
      const secret = diffieHellman({ privateKey, publicKey: other });
      const keyFor = (use: string): Buffer => createHmac("sha256", secret).update(use).digest();
      return { serverKey: keyFor("server").toString("hex"), relayKey: keyFor("relay") };
    },
  };
}
