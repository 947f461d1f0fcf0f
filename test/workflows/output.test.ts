import { join } from "node:path";
import { outputFiles } from "@tenure/host";
import { readOutput, relayingOutput } from "@tenure/queries";
import { openOutput, startTask, takeTask, withOutput } from "@tenure/runner";
import { openRuntime } from "@tenure/sdk/open";
import { cancel, MAX_OUTPUT_LENGTH } from "@tenure/workflow";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";

async function member(folder, name) {
  const runtime = await openRuntime({ store: join(folder, "log.db"), env: { TENURE_HOME: join(folder, name) } });
  onTestFinished(() => runtime.close());
  return runtime;
}

async function aTask() {
  const folder = temporaryFolder();
  const runtime = await member(folder, "admin");
  const chain = await startTask(runtime, { kind: "command", name: "job", steps: [{ name: "run" }], cwd: folder });
  const print = (destinations, ...chunks) =>
    withOutput(runtime, chain.id, destinations, async (output) => {
      for (const chunk of chunks) output.onChunk(Buffer.from(chunk));
    });
  async function read(reading = {}) {
    let text = "";
    for await (const chunk of readOutput(runtime, chain.id, reading)) text += Buffer.from(chunk).toString();
    return text;
  }
  return { folder, runtime, chain, print, read, files: outputFiles(runtime.home) };
}

const shared = true;

test("output comes once and in order, whether each owner wrote it to a file, the log or both", async () => {
  const { runtime, chain, print, read, files } = await aTask();
  for (const [index, destinations] of [{ files }, { shared }, { files, shared }].entries()) {
    await print(destinations, `owner ${index}\n`);
    await takeTask(runtime, chain.id, true);
  }
  expect(await read({ files })).toBe("owner 0\nowner 1\nowner 2\n");
  expect(await read()).toBe("owner 1\nowner 2\n");
});

test("as of a moment, files and the log give what had been printed by then", async () => {
  const { runtime, print, read, files } = await aTask();
  await print({ files, shared }, "before\n");
  await runtime.state.catchUp();
  const [{ position }, time] = [runtime.state, Date.now()];
  await expect.poll(Date.now).toBeGreaterThan(time);
  await print({ files, shared }, "after\n");
  expect(await read({ files: outputFiles(runtime.home, time) })).toBe("before\n");
  expect(await read({ at: { position } })).toBe("before\n");
  expect(await read({ files })).toBe("before\nafter\n");
});

test("a secret stays out of the log and the file, and a character whole, when a chunk ends inside it", async () => {
  const { print, read, files } = await aTask();
  const secrets = ["hub_0123456789abcdef"];
  await print({ shared, files, secrets }, "token hub_01234", "56789abcdef caf", [0xc3], [0xa9]);
  expect([await read(), await read({ files })]).toEqual(["token [redacted] café", "token [redacted] café"]);
});

test("past its cap the log keeps the start and the end, and counts what lies between", async () => {
  const { print, read } = await aTask();
  const lines = Array.from({ length: 100 }, () => `${"x".repeat(65_535)}\n`);
  await print({ shared }, "start\n", ...lines, "end\n");
  const text = await read();
  const [gap, count] = /\n\[tenure: ([\d,]+) bytes left out\]\n/.exec(text);
  expect([text.slice(0, 6), text.slice(-4), text.length < MAX_OUTPUT_LENGTH]).toEqual(["start\n", "end\n", true]);
  expect(text.length - gap.length + Number(count.replaceAll(",", ""))).toBe(100 * 65_536 + 10);
});

test("past its cap the log drops a bar's redraws, and not the error before them", async () => {
  const { print, read } = await aTask();
  const lines = Array.from({ length: 100 }, () => `${"x".repeat(65_535)}\n`);
  const bar = Array.from({ length: 2000 }, (_, n) => `\r${n} ${"█".repeat(80)}`);
  await print({ shared }, ...lines, "CUDA out of memory\n", ...bar);
  expect((await read()).slice(-200)).toMatch(/\nCUDA out of memory\n\r+1999 █+$/);
});

test("another user cannot put words into a task's output", async () => {
  const { folder, chain, print, read } = await aTask();
  const output = openOutput(await member(folder, "trainer"), chain.id, { shared });
  output.onChunk(Buffer.from("trainer's\n"));
  await output.close();
  await print({ shared }, "admin's\n");
  expect(await read()).toBe("admin's\n");
});

test("a follower reads until the task ends, and a waiter gets only what is new", async () => {
  const { runtime, chain, print, read } = await aTask();
  const followed = read({ follow: new AbortController().signal });
  await print({ shared }, "before\n");
  let relayed = "";
  const relay = (chunk) => {
    relayed += chunk;
  };
  await relayingOutput(runtime, chain.id, relay, async () => {
    await print({ shared }, "during\n");
    await expect.poll(() => relayed).toBe("during\n");
    await print({ shared }, "last\n");
  });
  await chain.write(cancel("enough"))();
  expect([relayed, await followed]).toEqual(["during\nlast\n", "before\nduring\nlast\n"]);
});
