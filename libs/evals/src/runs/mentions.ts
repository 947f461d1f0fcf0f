import type { Reply } from "../calls/index.ts";
import { asText, promptText } from "../suite/index.ts";
import type { CaseRecord } from "./events.ts";

const textsOfReply = ({ text, reasoning, toolCalls = [], transcript }: Reply): (string | undefined)[] => [
  ...[text, reasoning, transcript && promptText(transcript)],
  ...toolCalls.map((call) => `${call.name}(${call.arguments})`),
];

const textsOf = ({
  key,
  prompt = [],
  reply,
  turns = [],
  expected = "",
  error,
  scores = [],
  tags = [],
}: CaseRecord): (string | undefined)[] => [
  ...[key, promptText(prompt), asText(expected), error, ...tags],
  ...(reply ? textsOfReply(reply) : []),
  ...turns.flatMap((turn) => [...textsOfReply(turn.reply), promptText(turn.answers)]),
  ...scores.map(({ reason }) => reason),
];

/** Whether any text that is shown of a case holds `wanted`, in any letter case. */
export function mentions(wanted: string): (record: CaseRecord) => boolean {
  const folded = wanted.trim().toLowerCase();
  return (record) => textsOf(record).some((text) => text?.toLowerCase().includes(folded));
}
