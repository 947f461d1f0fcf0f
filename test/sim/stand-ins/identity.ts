// Takes the place of the log's identity.ts in a simulation, where Ed25519 would cost most of the time.
// A signature here still names one key and one hash, so a forged or moved one does not verify.

export const looksLikeKey = (text: string): boolean => /^[0-9a-f]{64}$/.test(text);

export const isSoundKey = looksLikeKey;

export const appendMessage = (hash: string): Buffer => Buffer.from(hash);

export const newSecret = (): never => {
  throw new Error("A simulation draws its secrets from its seed.");
};

export function identityOf(secret: Uint8Array) {
  const key = Buffer.from(secret).toString("hex");
  return { key, sign: (hash: string) => key + hash };
}

export const isSignedBy = (key: string, hash: string, signature: string): boolean => signature === key + hash;
