import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { open } from "@tenure/sdk/api";
import { expect, onTestFinished, test } from "vitest";
import { detach, newFleet } from "../e2e/fleet.fixture.ts";
import { newUser, ROOT, type User } from "../support/tenure.ts";
import { processOn } from "./in-process.fixture.ts";
import { serve } from "./serving.fixture.ts";

/** Its state shows each event that it was given, and the file `calls` how many it has folded in all. */
const recording = (version = 1) => `
import { appendFileSync } from "node:fs";
export default {
  version: ${version},
  initial: [],
  evolve(seen, { position }) {
    appendFileSync("calls", ".");
    seen.push(position);
    return seen;
  },
};`;

function takeCalls(user: User): number {
  const path = join(user.folder, "calls");
  const { length } = readFileSync(path);
  rmSync(path);
  return length;
}

const positions = async (user: User, ...flags: string[]) => (await user.history(...flags)).map((each) => each.position);

async function killed(server) {
  server.child.kill("SIGKILL");
  await server.done;
}

test("it is resumed after a kill with each event once, answers for the past, and is rebuilt for a new version", async () => {
  const user = newUser();
  await user.ok("island", "add", "pool", "--units", "1");
  const writer = await processOn(user.home);
  for (let n = 0; n < 600; n++) await writer.write();
  const flags = ["--projection", user.write("mine.mjs", recording())];

  const first = await serve(user, ...flags);
  await first.ready();
  await killed(first);
  const before = await positions(user);
  expect(takeCalls(user)).toBe(before.length);

  await writer.write();
  const second = await serve(user, ...flags);
  const all = await positions(user);
  expect(await second.json("/api/projections/mine")).toEqual({
    name: "mine",
    version: 1,
    position: all.at(-1),
    state: all,
  });
  expect(takeCalls(user)).toBe(2);

  for (const at of [all[0], all[500], all.at(-4)]) {
    expect((await second.json(`/api/projections/mine?at=${at}`)).state).toEqual(await positions(user, "--at", at));
  }
  // The last of those began at a snapshot.
  expect(takeCalls(user)).toBeLessThan(all.length);
  expect((await second.get("/metrics")).body).toContain('tenure_projection_lag_seconds{projection="mine"} 0\n');
  await killed(second);

  user.write("mine.mjs", recording(2));
  const third = await serve(user, ...flags);
  expect(await third.json("/api/projections/mine")).toMatchObject({ version: 2, state: all });
  expect(takeCalls(user)).toBe(all.length);
});

test("one that throws, exits or cannot be saved is shown as failed, and the others go on", async () => {
  const user = newUser();
  await user.ok("island", "add", "pool", "--units", "1");
  const faults = {
    throws: ['throw new Error("no such user")', /at position \d+ \(TaskSubmitted\): no such user\./],
    exits: ["process.exit(7)", /exited with code 7/],
    forgets: ["return", /evolve returned nothing/],
    unsavable: ["return new (class Tally {})()", /holds a Tally/],
    disguised: ["return { cost: new (class Money { toJSON() {} })() }", /holds a Money/],
  } as const;
  const flags = Object.entries({ ...faults, sound: [""] }).flatMap(([name, [fault]]) => [
    "--projection",
    user.write(
      `${name}.mjs`,
      `export const version = "a", initial = 0;
       export function evolve(n, { type }) { if (type === "TaskSubmitted") { ${fault} } return n instanceof Object ? n : n + 1; }`,
    ),
  ]);
  const server = await serve(user, ...flags);
  const { position, state } = await server.json("/api/projections/throws");
  await user.ok("run", "--", "true");

  for (const [name, [, cause]] of Object.entries(faults)) {
    const error = expect.stringMatching(cause);
    expect(await server.get(`/api/projections/${name}`)).toMatchObject({ status: 409, body: { error } });
    expect(await server.json("/api/projections")).toContainEqual(
      expect.objectContaining({ name, status: "failed", error }),
    );
    await expect.poll(async () => (await server.get("/metrics")).body).toContain(`failed{projection="${name}"} 1\n`);
  }
  expect((await server.json("/api/projections/sound")).state).toBe((await user.history()).length);
  expect((await server.json(`/api/projections/throws?at=${position}`)).state).toBe(state);
  expect((await server.get("/api/projections/absent")).status).toBe(404);
  await server.ready();
  expect(server.output.stderr).toContain('The projection "throws" has failed');
});

test("an `answer` that changes its argument leaves the state as it was", async () => {
  const user = newUser();
  await user.ok("island", "add", "pool", "--units", "1");
  const fold = `export const version = 1, initial = [];
    export const evolve = (seen, { position }) => [...seen, position];
    export const answer = (seen) => seen.reverse();`;
  const server = await serve(user, "--projection", user.write("latest.mjs", fold));
  const ask = async () => (await server.json("/api/projections/latest")).state;
  expect([await ask(), await ask()]).toEqual(Array(2).fill((await positions(user)).reverse()));
});

test("one whose `answer` throws is failed in the metrics before any new event", async () => {
  const user = newUser();
  await user.ok("island", "add", "pool", "--units", "1");
  const fold = "export default { version: 1, initial: {}, evolve: (state) => state, answer: (state) => state.a.b }";
  const server = await serve(user, "--projection", user.write("mine.mjs", fold));
  await server.ready();
  expect((await server.get("/api/projections/mine")).status).toBe(409);
  expect((await server.get("/metrics")).body).toContain('failed{projection="mine"} 1\n');
});

test("a dozen of them draw no warning from Node", async () => {
  const user = newUser();
  const fold = "export default { version: 1, initial: 0, evolve: (n) => n + 1 }";
  const flags = Array.from({ length: 12 }, (_, n) => ["--projection", user.write(`p${n}.mjs`, fold)]);
  const server = await serve(user, ...flags.flat());
  await server.ready();
  server.child.kill("SIGTERM");
  await server.done;
  expect(server.output.stderr).not.toContain("Warning");
});

test("a moment that takes long to fold is still answered", async () => {
  const user = newUser();
  await user.ok("island", "add", "pool", "--units", "1");
  const fold = `import { existsSync } from "node:fs";
    export const version = 1, initial = 0;
    export function evolve(n) {
      if (n === 0 && existsSync("slow")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5500);
      return n + 1;
    }`;
  const server = await serve(user, "--projection", user.write("slow.mjs", fold));
  await server.ready();
  user.write("slow", "");
  expect((await server.json("/api/projections/slow?at=1")).state).toBe((await positions(user, "--at", "1")).length);
});

test("erased text leaves its snapshots and its answers, whether or not the server runs", async () => {
  const user = newUser();
  const fold = `export default { version: 1, stream: "task-", initial: "", evolve: (all, { data }) => all + JSON.stringify(data) }`;
  const flags = ["--projection", user.write("texts.mjs", fold)];
  const folder = join(user.home, "snapshots");
  const cached = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), "latin1"))
      .join();
  await user.ok("island", "add", "pool", "--units", "1");
  for (const word of ["aardvark", "buffalo"]) await user.ok("run", "--name", word, "--", "true");
  const { position } = (await user.history()).at(-1);

  const first = await serve(user, ...flags);
  await first.ready();
  expect((await first.json("/api/projections/texts")).state).toMatch(/aardvark.*buffalo/);
  await user.ok("erase", "aardvark");
  for (const query of ["", `?at=${position}`]) {
    const { state } = await first.json(`/api/projections/texts${query}`);
    expect([state.includes("aardvark"), state.includes("buffalo")]).toEqual([false, true]);
  }
  await expect.poll(cached).toContain("buffalo");
  await killed(first);

  await user.ok("erase", "buffalo");
  expect(cached()).not.toMatch(/aardvark|buffalo/);
  expect((await (await serve(user, ...flags)).json("/api/projections/texts")).state).not.toMatch(/aardvark|buffalo/);
});

test.for([
  ["absent.mjs", undefined, "there is no such file"],
  ["broken.mjs", "export default {", "Unexpected end of input"],
  ["empty.mjs", "export default {}", "must export { version, initial, evolve(state, event) }"],
  ["undated.mjs", "export default { initial: 0, evolve: (n) => n }", "has no version"],
  [
    "typo.mjs",
    'export default { version: 1, stream: "tasks-", initial: 0, evolve: (n) => n }',
    "The kinds are trust, ",
  ],
  ["glob.mjs", 'export default { version: 1, stream: "task-*", initial: 0, evolve: (n) => n }', "start of a name"],
  ["fleet.mjs", "export default { version: 1, initial: 0, evolve: (n) => n }", 'another is named "fleet"'],
])("%s is refused at the start", async ([name, code, cause]) => {
  const user = newUser();
  if (code) user.write(name, code);
  const refusal = await user.run("serve", "--port", "0", "--projection", `./${name}`);
  expect(refusal).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});

test("the manual's example credits a detached job to its submitter, and `project` ends at `at`", async () => {
  const fleet = await newFleet();
  await fleet.host("gpu1");
  const ada = await fleet.member("ada");
  await ada.ok("wait", await detach(ada, [{ name: "train", run: ["true"], needs: { units: 1 } }]));
  const commit = (await ada.history()).find(({ type }) => type === "ClaimCommitted");
  expect(commit.user).not.toBe("ada");

  const example = join(ROOT, "docs/examples/sdk/claims-by-user.mjs");
  const server = await serve(ada, "--projection", example);
  expect((await server.json("/api/projections/claims-by-user")).state).toEqual({ ada: 1 });

  const tenure = await open({ env: ada.env });
  onTestFinished(tenure.close);
  const counting = { version: 1, initial: { n: 0 }, evolve: (state) => Object.assign(state, { n: state.n + 1 }) };
  const counts = [];
  for await (const { state } of tenure.project(counting, { at: commit.position })) counts.push(state.n);
  expect(counts.at(-1)).toBe((await ada.history("--at", commit.position)).length);
  expect(counting.initial).toEqual({ n: 0 });
});
