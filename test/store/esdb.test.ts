import { openEsdbStore } from "@tenure/store-esdb";
import { freshStoreUrl } from "../esdb/index.ts";
import { storeContract } from "./contract.ts";

storeContract(process.env.TENURE_TEST_ESDB ? "EventStoreDB" : "the EventStoreDB stand-in", async () => {
  const url = await freshStoreUrl();
  return async () => openEsdbStore(url, { timeoutMs: 30_000 });
});
