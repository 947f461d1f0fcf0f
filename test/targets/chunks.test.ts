import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { events, listening, open } from "./targets.fixture.ts";

const HEAD = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
const END = "0\r\n\r\n";

const token = (content) => events({ choices: [{ delta: { content } }] }).body;
const STOP = `${events({ choices: [{ delta: {}, finish_reason: "stop" }] }).body}data: [DONE]\n\n`;

const chunk = (data, extension = "") =>
  Buffer.concat(
    [`${Buffer.byteLength(data).toString(16)}${extension}\r\n`, data, "\r\n"].map((each) => Buffer.from(each)),
  );

const cut = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => bytes.subarray(n * size, (n + 1) * size));

/** A server that writes the bytes of HTTP itself. */
async function openOnSocket(answer, spec = {}) {
  const sockets = [];
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.push(socket);
    socket.on("error", () => {}).on("data", (bytes) => bytes.includes("POST ") && answer(socket));
  });
  const baseUrl = `http://127.0.0.1:${await listening(server)}/v1`;
  return { sockets, ...(await open({ kind: "api", api: "openai", model: "m", baseUrl, ...spec })) };
}

it("reads the same text on one socket, wherever chunks and reads are cut", async () => {
  let reads = [];
  const { reply, sockets } = await openOnSocket(async (socket) => {
    for (const read of reads) {
      socket.write(read);
      await new Promise(setImmediate);
    }
  });
  const shapes = fc.record({
    tokens: fc.array(fc.string({ unit: "grapheme" }), { maxLength: 5 }),
    chunkSize: fc.integer({ min: 1, max: 80 }),
    readSize: fc.integer({ min: 1, max: 200 }),
    isHeadWhole: fc.boolean(),
    hint: fc.constantFrom("", "", "HTTP/1.1 103 Early Hints\r\n\r\n"),
    extension: fc.constantFrom("", ";a=b"),
    end: fc.constantFrom(END, "000\r\nTrailer: 5\r\n\r\n"),
  });
  await fc.assert(
    fc.asyncProperty(shapes, async ({ tokens, chunkSize, readSize, isHeadWhole, hint, extension, end }) => {
      const chunks = cut(Buffer.from(tokens.map(token).join("") + STOP), chunkSize).map((each) =>
        chunk(each, extension),
      );
      const [head, body] = [Buffer.from(hint + HEAD), Buffer.concat([...chunks, Buffer.from(end)])];
      reads = isHeadWhole ? [head, ...cut(body, readSize)] : cut(Buffer.concat([head, body]), readSize);
      expect((await reply()).text).toBe(tokens.join(""));
    }),
    { numRuns: 60 },
  );
  expect(sockets).toHaveLength(1);
});

it.each([
  ["has a size that is no number", "soon\r\ndata", /malformed/],
  ["is longer than its size", "2\r\ndata\r\n0\r\n\r\n", /malformed/],
  ["has a size that never ends", "1".repeat(2000), /malformed/],
  ["is cut short", "ff\r\ndata", /closed before the answer was complete/],
])("fails a call whose chunk %s", async (_, bytes, message) => {
  const { failure } = await openOnSocket((socket) => socket.end(`${HEAD}${chunk(token("a"))}${bytes}`));
  expect(await failure()).toMatchObject({ kind: "infrastructure", message: expect.stringMatching(message) });
});

it("loses no token and misses no stall among so many streams that it reads them in batches", async () => {
  const [streams, tokens] = [220, Array.from({ length: 20 }, (_, n) => ` ${n}×`)];
  let calls = 0;
  const { ask } = await openOnSocket(
    async (socket) => {
      const stalls = ++calls === 1;
      socket.write(HEAD);
      for (const each of tokens) await sleep(45, socket.write(chunk(token(each))));
      if (!stalls) socket.end(chunk(STOP) + END);
    },
    { idleTimeoutMs: 1000 },
  );
  const results = await Promise.all(Array.from({ length: streams }, () => ask()));
  expect(results.flatMap(({ left }) => left?.message ?? [])).toEqual([expect.stringContaining("stalled")]);
  expect(new Set(results.flatMap(({ right }) => right?.reply.text ?? []))).toEqual(new Set([tokens.join("")]));
});
