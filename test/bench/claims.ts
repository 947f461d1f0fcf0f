import { Agent, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { newHome, ROOT } from "./command.ts";
import { hasEtcd, startEtcd, WITHOUT_ETCD } from "./etcd.ts";
import { type Benchmark, median, millisecondsOf } from "./figures.ts";

const ISLANDS = 8;
const ROUNDS = 5;
const ROUND_MS = 1500;

/** Takes one of the eight, and gives it back. */
type Cycle = (contender: number) => Promise<unknown>;

async function cyclesPerSecond(contenders: number, cycle: Cycle): Promise<number> {
  const end = performance.now() + ROUND_MS;
  let cycles = 0;
  const contend = async (_: unknown, contender: number): Promise<void> => {
    for (; performance.now() < end; cycles++) await cycle(contender);
  };
  const ms = await millisecondsOf(() => Promise.all(Array.from({ length: contenders }, contend)));
  return (1000 * cycles) / ms;
}

/** Creates a key if it is absent, trying each of the eight in turn, and deletes it if it is still the holder's. */
function etcdCycle(url: string): Cycle {
  const agent = new Agent({ keepAlive: true });
  const transact = (body: object): Promise<{ succeeded?: boolean }> =>
    new Promise((resolve, reject) => {
      request(`${url}/v3/kv/txn`, { method: "POST", agent }, (reply) => resolve(json(reply)))
        .on("error", reject)
        .end(JSON.stringify(body));
    });
  return async (contender) => {
    const value = btoa(String(contender));
    for (let island = contender; ; island++) {
      const key = btoa(`island${island % ISLANDS}`);
      const taken = await transact({
        compare: [{ key, target: "CREATE", createRevision: 0 }],
        success: [{ requestPut: { key, value } }],
      });
      if (taken.succeeded)
        return transact({ compare: [{ key, target: "VALUE", value }], success: [{ requestDeleteRange: { key } }] });
    }
  };
}

export const benchmark: Benchmark = async function* () {
  if (!hasEtcd()) return yield `Claim and release. ${WITHOUT_ETCD}`;
  const home = newHome();
  for (let n = 0; n < ISLANDS; n++) await home.tenure("island", "add", `island${n}`, "--units", "1");
  const { open } = await import(join(ROOT, "dist/sdk.js"));
  const tenure = await open({ env: home.env });
  const etcd = await startEtcd();
  try {
    for (const contenders of [1, 32]) {
      const [ours, theirs]: number[][] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        ours.push(await cyclesPerSecond(contenders, () => tenure.withClaim({ units: 1 }, () => {})));
        theirs.push(await cyclesPerSecond(contenders, etcdCycle(etcd.url)));
      }
      yield {
        work: `Durable claim and release through the SDK, ${contenders} contending for 8 islands of one unit`,
        unit: "cycles a second",
        value: median(ours),
        baseline: { name: "etcd's compare-and-swap", value: median(theirs) },
        goal: { atLeast: 2 },
      };
    }
  } finally {
    await Promise.all([tenure.close(), etcd.stop()]);
  }
};
