import type { Reply } from "../calls/index.ts";
import { splitReasoning } from "./reasoning.ts";

/** Each server has its own word for these two endings. */
const OUT_OF_TOKENS = /^(?:(?:model_)?length|max_(?:output_|completion_)?tokens|model_context_window_exceeded)$/i;
const DECLINED = /^(?:refusal|content_filter(?:ed)?|safety)$/i;

interface ReadReply extends Reply {
  readonly cutOff?: true;
}

export const ranOutOfTokens = ({ finishReason = "" }: Reply): boolean => OUT_OF_TOKENS.test(finishReason);

/** A reply as it is scored and shown, with `text` the answer alone. The log keeps the reply as it came. */
export function readReply(reply: Reply): ReadReply {
  const { finishReason = "" } = reply;
  const isOutOfTokens = ranOutOfTokens(reply);
  const { answer, reasoning, unfinished } = splitReasoning(reply.text, isOutOfTokens);
  return {
    ...reply,
    text: answer,
    ...(reasoning && { reasoning: reply.reasoning ? `${reply.reasoning}\n\n${reasoning}` : reasoning }),
    ...((isOutOfTokens || (unfinished && finishReason === "")) && { cutOff: true }),
    ...(DECLINED.test(finishReason) && { refused: true }),
  };
}
