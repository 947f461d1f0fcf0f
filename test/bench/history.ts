import { join } from "node:path";
import { COMMAND, costOf, execute, type Home } from "./command.ts";
import { type Benchmark, type Figure, medianTimes } from "./figures.ts";
import { longStore, newStore } from "./long-log.ts";

const EVENTS = 1_000_000;
const ROUNDS = 15;
const MOMENTS = 9;

/** The least that any verifier must do. */
const READ_HASH_AND_CHECK = `
  const { DatabaseSync } = require(process.argv[1]);
  const { createPublicKey, hash, verify } = require("node:crypto");
  const db = new DatabaseSync(process.argv[2]);
  const { author } = JSON.parse(Buffer.from(db.prepare("SELECT text FROM events LIMIT 1").get().text));
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: Buffer.from(author, "hex").toString("base64url") } });
  for (const { text, signature } of db.prepare("SELECT text, signature FROM events").iterate()) {
    const message = "tenure-append:" + hash("sha256", text);
    if (signature && !verify(null, Buffer.from(message), key, Buffer.from(signature, "hex"))) process.exit(1);
  }
  db.close();`;

const SQLITE = join(import.meta.dirname, "../../libs/store-sqlite/node_modules/@photostructure/sqlite");

async function compare(
  work: string,
  ours: () => unknown,
  name: string,
  theirs: () => unknown,
  atMost: number,
): Promise<Figure> {
  const [value, baseline] = await medianTimes(ROUNDS, ours, theirs);
  return { work, unit: "ms", value, baseline: { name, value: baseline }, goal: { atMost } };
}

async function slowestMoment(long: Home): Promise<Figure> {
  const head = Number(JSON.parse(await long.tenure("status", "--json")).position);
  const moments = Array.from({ length: MOMENTS }, (_, n) => String(Math.round((head * (n + 0.618)) / MOMENTS)));
  const [now, ...past] = await medianTimes(
    5,
    () => long.tenure("status"),
    ...moments.map((at) => () => long.tenure("status", "--at", at)),
  );
  const work = `\`status --at\`, the slowest of ${MOMENTS} places in that log`;
  return {
    work,
    unit: "ms",
    value: Math.max(...past),
    baseline: { name: "`status`", value: now },
    goal: { atMost: 2 },
  };
}

async function* audits(long: Home): AsyncGenerator<Figure> {
  const whole = await costOf(long, COMMAND, "audit", "verify");
  const bare = await costOf(long, "-e", READ_HASH_AND_CHECK, SQLITE, join(long.env.TENURE_HOME, "log.db"));
  const baseline = { name: "reading, hashing and checking signatures", value: bare.seconds };
  yield { work: "`audit verify` of that log", unit: "s", value: whole.seconds, baseline, goal: { atMost: 2 } };
  const tenth = await costOf(await longStore(EVENTS / 10), COMMAND, "audit", "verify");
  yield {
    work: "  peak memory",
    unit: "MB",
    value: whole.peakMB,
    baseline: { name: "on a tenth of the log", value: tenth.peakMB },
    goal: { atMost: 1.25 },
  };
}

export const benchmark: Benchmark = async function* () {
  const fresh = await newStore();
  const bareNode = (): unknown => execute(process.execPath, ["-e", "0"]);
  yield compare("`tenure status`", () => fresh.tenure("status"), "`node -e 0`", bareNode, 4);

  const long = await longStore(EVENTS);
  const { seconds } = await costOf(long, COMMAND, "status");
  yield `The first command on a log of 1,000,000 events built its snapshots in ${seconds.toFixed(1)} s.`;
  const commands = {
    status: () => ["status"],
    "run -- true": () => ["run", "--", "true"],
    why: ({ claim }) => ["why", claim],
  };
  for (const [name, argsFor] of Object.entries(commands)) {
    const on = (store) => () => store.tenure(...argsFor(store));
    yield compare(`\`${name}\` on that log`, on(long), "on a new store", on(fresh), 1.5);
  }
  yield slowestMoment(long);
  yield* audits(long);
};
