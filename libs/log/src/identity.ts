import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { Point, utils } from "@noble/ed25519";

// Noble and Node accept different malformed signatures, so each job has one owner. Noble makes and vets
// keys. Node, which is some fifteen times faster, signs and verifies appends.

export interface Identity {
  /** The Ed25519 public key, in hex. */
  readonly key: string;
  /** Signs the hash of an append's last event. */
  sign(hash: string): string;
}

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** The label keeps an append's signature from passing for another kind. */
export const appendMessage = (hash: string): Buffer => Buffer.from(`tenure-append:${hash}`);

export const newSecret = (): Uint8Array => utils.randomSecretKey();

export function identityOf(secret: Uint8Array): Identity {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, secret]), format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });
  return {
    key: Buffer.from(x, "base64url").toString("hex"),
    sign: (hash) => sign(null, appendMessage(hash), privateKey).toString("hex"),
  };
}

export const looksLikeKey = (text: string): boolean => /^[0-9a-f]{64}$/.test(text);

/** Refuses non-canonical keys, and those of small order, for which anyone can make a signature. */
export function isSoundKey(key: string): boolean {
  try {
    return looksLikeKey(key) && !Point.fromHex(key).isSmallOrder();
  } catch {
    return false;
  }
}

const MAX_CACHED_KEYS = 1024;
const publicKeys = new Map<string, KeyObject>();

function publicKeyOf(key: string): KeyObject {
  const cached = publicKeys.get(key);
  if (cached) return cached;
  if (publicKeys.size >= MAX_CACHED_KEYS) publicKeys.clear();
  const x = Buffer.from(key, "hex").toString("base64url");
  const made = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  publicKeys.set(key, made);
  return made;
}

export type SignatureCheck = (key: string, hash: string, signature: string) => boolean;

export const isSignedBy: SignatureCheck = (key, hash, signature) =>
  looksLikeKey(key) &&
  /^[0-9a-f]{128}$/.test(signature) &&
  verify(null, appendMessage(hash), publicKeyOf(key), Buffer.from(signature, "hex"));
