import type { StoredRecord } from "@tenure/contracts";
import { checkSignature, envelopeOf, hashOf, isSignedBy, type SignatureCheck } from "@tenure/log";

/** Remembers the page's sound signatures. Whatever else it is asked, it checks at that time. */
async function checkFor(page: readonly StoredRecord[]): Promise<SignatureCheck> {
  const sound = new Set<string>();
  const note = async (key: string, hash: string, signature: string): Promise<void> => {
    if (await checkSignature(key, hash, signature)) sound.add(`${key} ${hash} ${signature}`);
  };
  const signed = page.filter(({ signature }) => signature !== "");
  await Promise.all(signed.map((each) => note(envelopeOf(each)?.author ?? "", hashOf(each.text), each.signature)));
  return (key, hash, signature) => sound.has(`${key} ${hash} ${signature}`) || isSignedBy(key, hash, signature);
}

/** Has other cores check the signatures of each page while the one before it is judged. */
export async function* withSignatureChecks(
  pages: AsyncIterable<readonly StoredRecord[]>,
): AsyncGenerator<[readonly StoredRecord[], SignatureCheck]> {
  let waiting: { page: readonly StoredRecord[]; check: Promise<SignatureCheck> } | undefined;
  for await (const page of pages) {
    const before = waiting;
    waiting = { page, check: checkFor(page) };
    if (before) yield [before.page, await before.check];
  }
  if (waiting) yield [waiting.page, await waiting.check];
}
