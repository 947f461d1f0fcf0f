import type { Target } from "@tenure/evals/calls";
import { asText, fieldAt, type RecordedTarget } from "@tenure/evals/suite";
import * as TE from "fp-ts/lib/TaskEither.js";

export const openRecorded = ({ field }: RecordedTarget): Target => ({
  call({ fields }) {
    const response = fieldAt(fields, field);
    return response === undefined || response === null
      ? TE.left({ kind: "subject", message: `This sample has no recorded response in its field "${field}".` })
      : TE.right({ reply: { text: asText(response), latencyMs: 0 } });
  },
  close: async () => {},
});
