import { once } from "node:events";
import type { AgentOptions, ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { pipeline } from "node:stream";
import type { Relay, RelayOptions } from "@tenure/contracts";
import { BatchedReads } from "../api/batched-reads.ts";
import { onread, takeChunks } from "../api/chunks.ts";
import { whyExposed } from "./exposure.ts";
import { offerKey, serverEnvironment } from "./key.ts";
import { relayTls } from "./tls.ts";

/** A name, or an address behind NAT, does not say by which interface calls come. */
const isOwn = (address: string): boolean =>
  /^(localhost|127(\.\d+){3})$/.test(address) ||
  Object.values(networkInterfaces()).some((all) => all?.some((each) => each.address === address));

function refuse(response: ServerResponse, message: string): void {
  response.writeHead(401, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
}

/** A stream's tokens go on as one write for each read. Other bodies are left to the response's own events. */
function passInBatches(call: ClientRequest, response: ServerResponse): void {
  let batches: BatchedReads | undefined;
  takeChunks(call, (bytes) => {
    const socket = call.socket as Socket;
    batches ??= new BatchedReads(socket);
    if (response.write(Buffer.from(bytes))) batches.afterRead(bytes.length);
    else socket.pause();
  });
  response.on("drain", () => call.socket?.resume());
  call.once("close", () => batches?.end());
}

/** Lets one caller on another host reach a server on loopback over TLS, whether or not that server knows about keys. */
export async function openRelay({ address, serverPort, publicKey }: RelayOptions): Promise<Relay> {
  const [{ Agent, request }, { createServer }] = [await import("node:http"), await import("node:https")];
  const offer = offerKey();
  const { serverKey, relayKey } = offer.agree(publicKey);
  const host = `127.0.0.1:${serverPort}`;
  const agent = new Agent({ keepAlive: false, onread } as AgentOptions);
  let exposure: Promise<string | undefined> | undefined;

  async function pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url: path = "/", headers } = incoming;
    if (method === "POST") {
      exposure ??= whyExposed(new URL(`http://${host}${path}`));
      const why = await exposure;
      if (why !== undefined) return refuse(response, why);
    }
    const onward = { ...headers, host, connection: "close" };
    const call = request({ host: "127.0.0.1", port: serverPort, method, path, headers: onward, agent });
    call.on("response", (answer) => {
      // These describe the connection to the server, and would keep the caller from reusing its own.
      const { connection: _, server: __, ...rest } = answer.headers;
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, rest), () => {});
    });
    passInBatches(call, response);
    call.on("error", () => response.destroy());
    response.on("close", () => call.destroy());
    incoming.pipe(call);
  }

  const server = createServer(
    relayTls(relayKey),
    (incoming, response) => void pass(incoming, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, isOwn(address) ? address : undefined), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    publicKey: offer.publicKey,
    env: serverEnvironment(serverKey),
    close: () => server.close().closeAllConnections(),
  };
}
