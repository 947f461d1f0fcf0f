import { once } from "node:events";
import net from "node:net";

/** `silent` holds all bytes back until it is `up` again. `reset` ends connections, and each new one. */
export type CableState = "up" | "silent" | "reset";

interface Connection {
  readonly client: net.Socket;
  readonly server: net.Socket;
  lost: boolean;
}

/** A TCP relay on loopback. It keeps its port while the node behind it is away. */
export class Cable {
  bytesToClients = 0;
  readonly #listener: net.Server;
  readonly #connections = new Set<Connection>();
  #state: CableState = "up";

  private constructor(target: number) {
    this.#listener = net.createServer({ noDelay: true }, (client) => this.#accept(client, target));
  }

  static async to(target: number): Promise<Cable> {
    const cable = new Cable(target);
    await once(cable.#listener.listen(0, "127.0.0.1"), "listening");
    return cable;
  }

  get port(): number {
    return (this.#listener.address() as net.AddressInfo).port;
  }

  set(state: CableState): void {
    this.#state = state;
    for (const connection of this.#connections) this.#apply(connection);
  }

  /** The connections of this moment stay open and silent for good. New ones work. */
  loseConnections(): void {
    for (const connection of this.#connections) connection.lost = true;
    this.set(this.#state);
  }

  async close(): Promise<void> {
    this.set("reset");
    await once(this.#listener.close(), "close");
  }

  #accept(client: net.Socket, target: number): void {
    const server = net.connect({ port: target, host: "127.0.0.1", noDelay: true });
    const connection = { client, server, lost: false };
    this.#connections.add(connection);
    this.#relay(connection, client, server);
    this.#relay(connection, server, client);
    server.on("data", (bytes) => {
      this.bytesToClients += bytes.length;
    });
    this.#apply(connection);
  }

  #relay(connection: Connection, from: net.Socket, to: net.Socket): void {
    from.on("data", (bytes) => to.write(bytes));
    from.on("error", () => to.destroy());
    from.on("close", () => {
      to.end();
      if (to.destroyed) this.#connections.delete(connection);
    });
  }

  #apply({ client, server, lost }: Connection): void {
    for (const socket of [client, server]) {
      if (this.#state === "reset") socket.destroy();
      else if (this.#state === "silent" || lost) socket.pause();
      else socket.resume();
    }
  }
}
