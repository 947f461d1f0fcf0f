import type { Answer, Reply } from "@tenure/evals/calls";
import { asReasoning, mayBeReasoning } from "@tenure/evals/cases";
import { asDocument } from "@tenure/evals/prompts";
import { opensReasoning } from "@tenure/evals/results";
import { type ApiTarget, type Fields, isFields } from "@tenure/evals/suite";
import type { ChatRequest, Quirks, RequestBody } from "./dialect.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";
import { pathOf } from "./quirks.ts";

/** Gives the JSON answer, which is empty if the server has no such endpoint, or nothing if it cannot answer now. */
export type Query = (path: string, body: RequestBody) => Promise<Fields | undefined>;

/** Enough for any opening tag and the white space after it. */
const LAST_TOKENS = 16;

/** The end of the prompt as the model gets it. It is empty if the server does not tell, and nothing if it may later. */
async function renderedPrompt(request: ChatRequest, sent: Quirks, query: Query): Promise<unknown> {
  const whole = { ...sent, stream: false };
  if (sent.ollama === "direct") {
    // An Ollama that is too old for this key generates instead.
    const brief = { ...request, params: { ...request.params, max_tokens: 1 } };
    const answer = await query(pathOf(sent), { ...ollama.request(brief, whole), _debug_render_only: true });
    return answer && (isFields(answer._debug_info) ? answer._debug_info.rendered_template : "");
  }
  const root = sent.path.replace(/(\/v1)?\/(chat\/completions|messages|responses)(\?.*)?$/, "");
  const body = openai.request(request, whole);
  // llama.cpp has the first endpoint. vLLM and SGLang have the other two.
  const applied = await query(`${root}/apply-template`, body);
  if (applied === undefined || applied.prompt !== undefined) return applied?.prompt;
  const split = await query(`${root}/tokenize`, body);
  if (!Array.isArray(split?.tokens)) return split && "";
  const tokens = split.tokens.slice(-LAST_TOKENS);
  const joined = await query(`${root}/detokenize`, { model: request.model, tokens, skip_special_tokens: false });
  return joined && (joined.prompt ?? joined.text ?? "");
}

/** Asks a server whether its chat template opens the reasoning, when a reply is cut off with no tag that would show it. */
export class ChatTemplate {
  /** By what usually turns reasoning on or off: the parameters and the system message. */
  private readonly firstAnswers = new Map<string, Promise<boolean | undefined>>();
  private separatesReasoning = false;

  constructor(private readonly api: ApiTarget["api"]) {}

  leavesInDoubt(reply: Reply): boolean {
    this.separatesReasoning ||= reply.reasoning !== undefined;
    return !this.separatesReasoning && mayBeReasoning(reply);
  }

  async settle(answer: Answer, request: ChatRequest, sent: Quirks, query: Query): Promise<Answer> {
    return (await this.opens(request, sent, query)) ? { ...answer, reply: asReasoning(answer.reply) } : answer;
  }

  private async opens(request: ChatRequest, sent: Quirks, query: Query): Promise<boolean> {
    const { messages, params } = request;
    if (this.api === "openai-completions") return opensReasoning(asDocument(messages));
    // vLLM heeds this in a call, but not in `/tokenize`.
    if (params.reasoning_effort === "none") return false;
    const ask = async (): Promise<boolean | undefined> => {
      const prompt = await renderedPrompt(request, sent, query);
      return prompt === undefined ? undefined : opensReasoning(String(prompt));
    };
    const key = JSON.stringify([params, messages.find(({ role }) => role === "system")]);
    const earlier = this.firstAnswers.get(key);
    // A "no" is final, which spares most servers. A "yes" is checked, since a prompt may turn reasoning off.
    if (earlier) return (await earlier) !== false && ((await ask()) ?? (await earlier) ?? false);
    const first = ask();
    this.firstAnswers.set(key, first);
    if ((await first) === undefined) this.firstAnswers.delete(key);
    return (await first) ?? false;
  }
}
