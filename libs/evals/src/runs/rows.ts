import type { Exchange } from "../calls/index.ts";
import { caseIn, type Matrix } from "../plan/index.ts";
import {
  aggregateOf,
  type CaseRow,
  type Outcome,
  readReply,
  sumOf,
  transcriptOf,
  wholeReply,
} from "../results/index.ts";
import type { CaseRecord } from "./events.ts";

export type SettledCase = CaseRecord & { readonly outcome: Outcome };

/** The target's calls in a record. */
export const exchangesIn = ({
  turns,
  reply,
  request,
  reusedFrom,
}: Omit<CaseRecord, "case" | "key" | "sample">): readonly Exchange[] =>
  turns ?? (reply ? [{ reply, request, reusedFrom }] : []);

/** A reused reply was paid for by another run. */
const paidFor = ({ reply: { costUsd }, reusedFrom }: Exchange): number | undefined =>
  reusedFrom && costUsd ? 0 : costUsd;

export function rowOf(matrix: Matrix, record: SettledCase, erased?: true): CaseRow {
  const { sample, outcome, attempts, scores = [] } = record;
  const reply = record.reply && readReply(record.reply);
  // A conversation that never reached an answer has still used tokens and time.
  const spent = reply ?? (record.turns?.length ? wholeReply(record.turns) : undefined);
  const exchanges = exchangesIn(record);
  const origin = exchanges.find(({ reusedFrom }) => reusedFrom)?.reusedFrom;
  const { key, eval: name, target, params, trial } = caseIn(matrix.blockAt(record.case), record.case, sample);
  return {
    // What is left of an erased key may not tell one variant from another.
    key: erased ? key : record.key,
    eval: name,
    sample,
    target,
    params,
    trial,
    outcome,
    response: erased ? null : (reply?.text ?? null),
    scores,
    aggregate: aggregateOf(scores),
    attempts,
    error: record.error ?? null,
    claim: record.claim ?? null,
    prompt: record.prompt,
    expected: record.expected,
    tags: record.tags,
    group: record.group,
    reasoning: reply?.reasoning,
    cutOff: reply?.cutOff,
    refused: reply?.refused,
    toolCalls: spent?.toolCalls,
    finishReason: reply?.finishReason,
    transcript: transcriptOf(record),
    reusedFrom: origin?.run,
    reusedKey: origin?.key,
    usage: spent?.usage,
    costUsd: sumOf(exchanges.map(paidFor)),
    judgeCostUsd: record.judgeCostUsd,
    latencyMs: spent?.latencyMs,
    firstTokenMs: spent?.firstTokenMs,
    ...(erased && { erased }),
  };
}
