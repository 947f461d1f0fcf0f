import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { pipeline } from "node:stream";
import type { Relay, RelayOptions } from "@tenure/contracts";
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

/** Lets one caller on another host reach a server on loopback over TLS, whether or not that server knows about keys. */
export async function openRelay({ address, serverPort, publicKey }: RelayOptions): Promise<Relay> {
  const [{ request }, { createServer }] = [await import("node:http"), await import("node:https")];
  const offer = offerKey();
  const { serverKey, relayKey } = offer.agree(publicKey);
  const host = `127.0.0.1:${serverPort}`;
  let exposure: Promise<string | undefined> | undefined;

  async function pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url: path = "/", headers } = incoming;
    if (method === "POST") {
      exposure ??= whyExposed(new URL(`http://${host}${path}`));
      const why = await exposure;
      if (why !== undefined) return refuse(response, why);
    }
    const onward = { ...headers, host, connection: "close" };
    const call = request({ host: "127.0.0.1", port: serverPort, method, path, headers: onward, agent: false });
    call.on("response", (answer) => {
      // These describe the connection to the server, and would keep the caller from reusing its own.
      const { connection: _, server: __, ...rest } = answer.headers;
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, rest), () => {});
    });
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
