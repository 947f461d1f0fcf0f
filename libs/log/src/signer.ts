import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { promisify } from "node:util";
import { signAsync, utils, verifyAsync } from "@noble/ed25519";
import { isSoundKey, looksLikeKey } from "@tenure/trust";

// Noble and Node accept different malformed signatures, so each job has one owner. Noble makes and vets
// keys, and signs and verifies statements. Node, which is some fifteen times faster, signs and verifies appends.

/** The only holder of a secret key. */
export interface Signer {
  /** The Ed25519 public key, in hex. */
  readonly key: string;
  /** Signs the hash of an append's last event. */
  sign(hash: string): string;
  /** Signs something other than an append, such as a checkpoint. It must start with a label of its own. */
  signStatement(statement: Uint8Array): Promise<string>;
}

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** The label keeps an append's signature from passing for another kind. */
export const appendMessage = (hash: string): Buffer => Buffer.from(`tenure-append:${hash}`);

export const newSecret = (): Uint8Array => utils.randomSecretKey();

export function signerOf(secret: Uint8Array): Signer {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, secret]), format: "der", type: "pkcs8" });
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });
  return {
    key: Buffer.from(x, "base64url").toString("hex"),
    sign: (hash) => sign(null, appendMessage(hash), privateKey).toString("hex"),
    signStatement: async (statement) => Buffer.from(await signAsync(statement, secret)).toString("hex"),
  };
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

const looksLikeSignature = (text: string): boolean => /^[0-9a-f]{128}$/.test(text);

export type SignatureCheck = (key: string, hash: string, signature: string) => boolean;

export const isSignedBy: SignatureCheck = (key, hash, signature) =>
  looksLikeKey(key) &&
  looksLikeSignature(signature) &&
  verify(null, appendMessage(hash), publicKeyOf(key), Buffer.from(signature, "hex"));

/** As `isSignedBy`, on Node's thread pool. */
export const checkSignature = async (key: string, hash: string, signature: string): Promise<boolean> =>
  looksLikeKey(key) &&
  looksLikeSignature(signature) &&
  promisify(verify)(null, appendMessage(hash), publicKeyOf(key), Buffer.from(signature, "hex"));

export const isStatementSignedBy = async (key: string, statement: Uint8Array, signature: string): Promise<boolean> =>
  isSoundKey(key) &&
  looksLikeSignature(signature) &&
  verifyAsync(Buffer.from(signature, "hex"), statement, Buffer.from(key, "hex"), { zip215: false });
