import { Amount, Count } from "@tenure/contracts";
import type { Reply, Usage } from "@tenure/evals/calls";
import type { Price } from "@tenure/evals/suite";
import { msSince } from "../limits.ts";
import { costOf } from "../price.ts";
import { Turn } from "./turn.ts";

/** `input` leaves out what was read from or written to the cache. The last two are parts of the two before them. */
type TokenKind = "input" | "cacheRead" | "cacheWrite" | "output" | "cacheWriteHour" | "reasoning";

/** OpenAI's and Anthropic's words. Gemini adds a cause after a colon. */
const REFUSED = /^(content_filter|refusal)\b/;

interface PartialToolCall {
  readonly id: unknown;
  name: string;
  arguments: string;
  /** Gemini's signature of the reasoning behind the call. */
  extra?: unknown;
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** A reply as it takes shape. Servers leave out or null whatever they like, so it takes only values that make sense. */
export class Draft {
  /** Characters so far. */
  size = 0;
  finishReason: string | undefined;
  /** The stream has said that nothing follows. */
  ended = false;
  refused = false;
  isFromOllama = false;
  turn = new Turn();
  /** The reasoning came as `reasoning_content`, under which name such servers take it back. */
  takesReasoningBack = false;
  /** The Responses API's encrypted reasoning. */
  readonly reasoningItems: object[] = [];
  /** In pieces, because a string that grows by tokens is a chain of objects for the collector to copy. */
  private readonly text: string[] = [];
  private readonly reasoning: string[] = [];
  private readonly toolCalls: PartialToolCall[] = [];
  private readonly toolCallAt = new Map<unknown, PartialToolCall>();
  private tokens: Partial<Record<TokenKind, number>> = {};
  private readonly earlierTokens: (typeof this.tokens)[] = [];
  private billedUsd: number | undefined;
  private firstTokenMs: number | undefined;
  private readonly started = performance.now();

  /** `goesOn`: Tenure runs the tool calls, and sends this reply back with their results. */
  constructor(private readonly goesOn = false) {}

  private noteOutput(size: number): void {
    this.firstTokenMs ??= msSince(this.started);
    this.size += size;
  }

  private add(pieces: string[], piece: unknown): void {
    if (typeof piece !== "string" || piece === "") return;
    pieces.push(piece);
    this.noteOutput(piece.length);
  }

  /** Reasoning is output too, so it counts as the first token, though it is no part of the answer. */
  addReasoning(piece: unknown): void {
    this.add(this.reasoning, piece);
  }

  addText(piece: unknown): void {
    this.add(this.text, piece);
  }

  /** Pieces at one index belong to one call, unless a new id and name come: some servers number every call 0. */
  addToolCall(index: unknown, id: unknown, name: unknown, piece: unknown, extra?: unknown): void {
    let call = this.toolCallAt.get(index);
    if (call === undefined || (id && name && id !== call.id)) {
      call = { id, name: "", arguments: "" };
      this.toolCallAt.set(index, call);
      this.toolCalls.push(call);
    }
    const text = typeof piece === "object" && piece !== null ? JSON.stringify(piece) : textOf(piece);
    call.name ||= textOf(name);
    call.arguments += text;
    call.extra ??= extra;
    this.noteOutput(1 + textOf(name).length + text.length);
  }

  get hasToolCalls(): boolean {
    return this.toolCalls.length > 0;
  }

  /** Counts are totals so far, so a later one replaces an earlier one. */
  count(kind: TokenKind, total: unknown): void {
    if (Count.is(total)) this.tokens[kind] = total;
  }

  bill(usd: unknown): void {
    if (Amount.is(usd)) this.billedUsd = usd;
  }

  finish(reason: unknown): void {
    if (typeof reason !== "string" || reason === "") return;
    this.finishReason = reason;
    if (REFUSED.test(reason)) this.refused = true;
  }

  /** Makes ready for the response that goes on with a paused turn. */
  resume(): void {
    this.earlierTokens.push(this.tokens);
    this.tokens = {};
    this.toolCallAt.clear();
    this.turn = new Turn();
    this.finishReason = undefined;
    this.ended = false;
  }

  private usage(): Usage | undefined {
    const counts = [...this.earlierTokens, this.tokens];
    if (counts.every(({ input, output }) => input === undefined && output === undefined)) return undefined;
    const sum = (kind: TokenKind): number => counts.reduce((total, count) => total + (count[kind] ?? 0), 0);
    const parts = {
      cachedTokens: sum("cacheRead"),
      cacheWriteTokens: sum("cacheWrite"),
      cacheWriteHourTokens: sum("cacheWriteHour"),
      reasoningTokens: sum("reasoning"),
    };
    return {
      inputTokens: sum("input") + sum("cacheRead") + sum("cacheWrite"),
      outputTokens: sum("output"),
      ...Object.fromEntries(Object.entries(parts).filter(([, count]) => count > 0)),
    };
  }

  /** What the server has stated so far, which is billed whether or not an answer follows. */
  spent(price: Price | undefined): Pick<Reply, "usage" | "costUsd"> {
    const usage = this.usage();
    const costUsd = usage && price ? costOf(usage, price) : this.billedUsd;
    return { ...(usage && { usage }), ...(costUsd !== undefined && { costUsd }) };
  }

  private reasoningToSendBack(): Reply["wire"] {
    const blocks = [...this.turn.thinking(), ...this.reasoningItems];
    if (blocks.length > 0) return { reasoning_blocks: blocks };
    return this.takesReasoningBack ? { reasoning_content: this.reasoning.join("") } : undefined;
  }

  toReply(price: Price | undefined, streamed: boolean): Reply {
    const reply: Reply = { text: this.text.join(""), latencyMs: msSince(this.started), ...this.spent(price) };
    if (this.reasoning.length > 0) reply.reasoning = this.reasoning.join("");
    if (this.refused) reply.refused = true;
    if (streamed && this.firstTokenMs !== undefined) reply.firstTokenMs = this.firstTokenMs;
    if (this.finishReason !== undefined) reply.finishReason = this.finishReason;
    if (this.hasToolCalls) {
      reply.toolCalls = this.toolCalls.map((call) => ({
        name: call.name,
        arguments: call.arguments || "{}",
        ...(this.goesOn && { wire: { id: call.id || undefined, extra_content: call.extra } }),
      }));
      if (this.goesOn) reply.wire = this.reasoningToSendBack();
    }
    return reply;
  }
}
