import { runInNewContext } from "node:vm";
import * as E from "fp-ts/lib/Either.js";
import { Scoring } from "./index.ts";

export const effects = {
  askJudge: async () => E.left("503 from the judge"),
  callFunction: async () => Promise.reject(new Error("No such function.")),
  once: (_scorer, reach) => reach(),
  interruptAfter: (timeout, work) => {
    try {
      return { value: runInNewContext("work()", { work }, { timeout }) };
    } catch (thrown) {
      if (thrown.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
      throw thrown;
    }
  },
};

export const answered = (reply, expected?, fields = {}) => ({
  sample: { id: "1", index: 0, fields, expected, tags: [] },
  call: { messages: [{ role: "user", content: "Well?" }], fields, params: {} },
  reply: { text: "", latencyMs: 0, ...(typeof reply === "string" ? { text: reply } : reply) },
});

export const scoreOf = async (scorer, reply, expected?, fields?) =>
  (await new Scoring(effects).score([scorer], answered(reply, expected, fields)))[0];

export const outcome = async (...given) => (await scoreOf(...given)).outcome;
