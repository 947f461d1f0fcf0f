import { Amount, Count } from "@tenure/contracts";
import type { Reply } from "@tenure/evals/calls";
import type { Price } from "@tenure/evals/suite";
import { msSince } from "../limits.ts";
import { costOf, type Tokens } from "../price.ts";

interface PartialToolCall {
  readonly id: unknown;
  name: string;
  arguments: string;
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** A reply as it takes shape. Servers leave out or null whatever they like, so it takes only values that make sense. */
export class Draft {
  /** Characters so far. */
  size = 0;
  finishReason: string | undefined;
  /** The stream has said that nothing follows. */
  ended = false;
  private text = "";
  private readonly toolCalls: PartialToolCall[] = [];
  private readonly toolCallAt = new Map<unknown, PartialToolCall>();
  private readonly tokens: { -readonly [Kind in keyof Tokens]?: number } = {};
  private billedUsd: number | undefined;
  private firstTokenMs: number | undefined;
  private readonly started = performance.now();

  /** Reasoning is output too, so it counts as the first token, though it is no part of the answer. */
  noteOutput(output: unknown): void {
    if (output) this.firstTokenMs ??= msSince(this.started);
  }

  addText(piece: unknown): void {
    const text = textOf(piece);
    this.noteOutput(text);
    this.text += text;
    this.size += text.length;
  }

  /** Pieces at one index belong to one call, unless a new id and name come: some servers number every call 0. */
  addToolCall(index: unknown, id: unknown, name: unknown, piece: unknown): void {
    let call = this.toolCallAt.get(index);
    if (call === undefined || (id && name && id !== call.id)) {
      call = { id, name: "", arguments: "" };
      this.toolCallAt.set(index, call);
      this.toolCalls.push(call);
    }
    const text = typeof piece === "object" && piece !== null ? JSON.stringify(piece) : textOf(piece);
    call.name ||= textOf(name);
    call.arguments += text;
    this.size += 1 + textOf(name).length + text.length;
    this.noteOutput(true);
  }

  /** Counts are totals so far, so a later one replaces an earlier one. */
  count(kind: keyof Tokens, total: unknown): void {
    if (Count.is(total)) this.tokens[kind] = total;
  }

  bill(usd: unknown): void {
    if (Amount.is(usd)) this.billedUsd = usd;
  }

  finish(reason: unknown): void {
    this.finishReason = textOf(reason) || this.finishReason;
  }

  toReply(price: Price | undefined, streamed: boolean): Reply {
    const reply: Reply = { text: this.text, latencyMs: msSince(this.started) };
    if (streamed && this.firstTokenMs !== undefined) reply.firstTokenMs = this.firstTokenMs;
    if (this.finishReason !== undefined) reply.finishReason = this.finishReason;
    if (this.toolCalls.length > 0) {
      reply.toolCalls = this.toolCalls.map((call) => ({ name: call.name, arguments: call.arguments || "{}" }));
    }
    if (this.billedUsd !== undefined) reply.costUsd = this.billedUsd;
    if (this.tokens.input === undefined && this.tokens.output === undefined) return reply;
    const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...this.tokens };
    reply.usage = { inputTokens: tokens.input + tokens.cacheRead + tokens.cacheWrite, outputTokens: tokens.output };
    if (price !== undefined) reply.costUsd = costOf(tokens, price);
    return reply;
  }
}
