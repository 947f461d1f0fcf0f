import type { ClientRequest, IncomingMessage } from "node:http";
import type { OnReadOpts, Socket } from "node:net";

// Model servers send each token as an HTTP chunk. Node allocates a buffer and makes a round of callbacks for each, which
// costs twice as much as parsing the token. So Node reads a response's head and its end, and this file the chunks between.

const buffer = Buffer.allocUnsafe(64 * 1024);

const takers = new WeakMap<Socket, (bytes: Buffer) => void>();

/** The socket option that `takeChunks` needs. It also makes `pause` leave what arrives in the kernel. */
export const onread: OnReadOpts = {
  buffer,
  callback(this: Socket, length: number) {
    const [take, bytes] = [takers.get(this), buffer.subarray(0, length)];
    if (take) take(bytes);
    else this.emit("data", bytes);
    return true;
  },
};

/** The end of one chunk, and the size of the next with any extensions. */
const FRAMING = /\r\n([\da-f]{1,12})(?:[ \t;][^\r\n]*)?\r\n/iy;
const NOT_FRAMING = /\n.*\n|.{1024}/s;

/** Undoes HTTP's chunked encoding, on text that has one character for each byte. */
class ChunkDecoder {
  /** Once the last chunk has come: that, and all that followed it. */
  tail: string | undefined;
  private unread = "\r\n";
  private leftOfChunk = 0;

  get isMalformed(): boolean {
    return NOT_FRAMING.test(this.unread);
  }

  decode(more: string): string {
    const text = this.unread + more;
    let [data, at] = ["", 0];
    for (;;) {
      const piece = text.slice(at, at + this.leftOfChunk);
      data += piece;
      at += piece.length;
      this.leftOfChunk -= piece.length;
      FRAMING.lastIndex = at;
      const size = FRAMING.exec(text)?.[1];
      if (size === undefined) break;
      this.leftOfChunk = Number.parseInt(size, 16);
      if (this.leftOfChunk === 0) this.tail = text.slice(at + 2);
      at = this.tail === undefined ? FRAMING.lastIndex : text.length;
    }
    this.unread = text.slice(at);
    return data;
  }
}

/**
 * Lends `onData` all chunks of each read at once, in place of the response's `data` events. Those events still come if
 * the body is not chunked, if the head does not come in one read, or if the socket lacks `onread`.
 */
export function takeChunks(request: ClientRequest, onData: (bytes: Buffer) => void): void {
  let response: IncomingMessage | undefined;
  request.once("response", (head) => {
    response = head;
  });
  request.once("socket", (socket) => {
    const decoder = new ChunkDecoder();
    const giveBack = (bytes: Buffer): void => {
      takers.delete(socket);
      if (bytes.length > 0 && !socket.destroyed) socket.emit("data", bytes);
    };
    const takeBody = (bytes: Buffer): void => {
      const data = decoder.decode(bytes.toString("latin1"));
      if (data !== "") onData(bytes.subarray(0, bytes.write(data, "latin1")));
      if (decoder.tail !== undefined) giveBack(Buffer.from(decoder.tail, "latin1"));
      else if (decoder.isMalformed) socket.destroy(new Error("its chunked encoding is malformed"));
    };
    takers.set(socket, (bytes) => {
      const blankLine = bytes.indexOf("\r\n\r\n");
      if (blankLine < 0) return giveBack(bytes);
      giveBack(bytes.subarray(0, blankLine + 4));
      const body = bytes.subarray(blankLine + 4);
      if (response?.headers["transfer-encoding"] !== "chunked" || response.complete) return giveBack(body);
      takers.set(socket, takeBody);
      takeBody(body);
    });
  });
}
