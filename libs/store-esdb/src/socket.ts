import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import type { EndPoint } from "@eventstore/db-client";
import { CallCredentials, ChannelCredentials, type experimental } from "@grpc/grpc-js";
import { messageOf } from "@tenure/contracts";
import { refused, Unanswered } from "./trouble.ts";
import { addressOf, type Settings } from "./url.ts";

const KEEP_ALIVE_MS = 10_000;

/** gRPC would open its own, but it cannot give up on one that hangs, and it reports every failure alike. */
export async function openSocket(node: EndPoint, settings: Settings, signal: AbortSignal): Promise<net.Socket> {
  const target = { host: node.address, port: node.port };
  const servername = net.isIP(node.address) ? undefined : node.address;
  const socket = settings.tls
    ? tls.connect({ ...target, ...settings.tls, servername, ALPNProtocols: ["h2"] })
    : net.connect(target);
  socket.on("error", () => socket.destroy());
  try {
    await once(socket, settings.tls ? "secureConnect" : "connect", { signal });
    return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  } catch (error) {
    socket.destroy();
    throw explain(error, socket, `EventStoreDB at ${addressOf(node)}`);
  }
}

function explain(error: unknown, socket: net.Socket, where: string): Error {
  if (socket instanceof tls.TLSSocket && socket.authorizationError) {
    return refused(
      `${where} has a certificate that is not trusted (${messageOf(error)}). ` +
        "Name its CA with tlsCAFile=PATH in the URL, and use a host name that the certificate lists.",
    );
  }
  if (/wrong version number|packet length too long/.test(messageOf(error))) {
    return refused(`${where} does not speak TLS. For a server in insecure mode, add tls=false to the URL.`);
  }
  return new Unanswered((error as NodeJS.ErrnoException).code ?? messageOf(error));
}

/** Makes a gRPC channel speak over a socket that is already open, and over no other after it. */
export class OverSocket extends ChannelCredentials {
  readonly #socket: net.Socket;
  #used = false;

  constructor(socket: net.Socket) {
    super();
    this.#socket = socket;
  }

  _isSecure(): boolean {
    return this.#socket instanceof tls.TLSSocket;
  }

  _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(): experimental.SecureConnector {
    return {
      connect: async (dialled) => {
        dialled.destroy();
        if (this.#used) throw new Error("the connection was closed");
        this.#used = true;
        return { socket: this.#socket, secure: this._isSecure() };
      },
      waitForReady: async () => {},
      getCallCredentials: () => CallCredentials.createEmpty(),
      destroy: () => {},
    };
  }
}
