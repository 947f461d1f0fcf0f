import type { Message } from "@tenure/evals/calls";
import type { ChatRequest, Habits, RequestBody } from "./dialect.ts";

/** The API demands a cap, and every Claude model allows this one. */
const DEFAULT_MAX_TOKENS = 4096;

interface OpenAiFunction {
  readonly name: string;
  readonly description?: string;
  readonly parameters?: object;
  readonly arguments?: string | object;
}

interface OpenAiMessage extends Message {
  readonly tool_call_id?: string;
  readonly tool_calls?: readonly { readonly id: string; readonly function: OpenAiFunction }[];
}

const isSystem = ({ role }: Message): boolean => role === "system" || role === "developer";

function toBlock(part: unknown): unknown {
  const url = (part as { image_url?: { url?: string } }).image_url?.url;
  if (url === undefined) return part;
  const [prefix, media_type] = /^data:([^;,]+);base64,/.exec(url) ?? [];
  const source = prefix ? { type: "base64", media_type, data: url.slice(prefix.length) } : { type: "url", url };
  return { type: "image", source };
}

function toBlocks(content: Message["content"]): unknown[] {
  if (Array.isArray(content)) return content.map(toBlock);
  return content ? [{ type: "text", text: content }] : [];
}

function toMessage({ role, content, tool_call_id, tool_calls }: OpenAiMessage): object {
  if (role === "tool") {
    return { role: "user", content: [{ type: "tool_result", tool_use_id: tool_call_id, content: toBlocks(content) }] };
  }
  if (!tool_calls && typeof content === "string") return { role, content };
  const uses = (tool_calls ?? []).map(({ id, function: { name, arguments: input } }) => ({
    type: "tool_use",
    id,
    name,
    input: typeof input === "object" ? input : JSON.parse(input || "{}"),
  }));
  return { role, content: [...toBlocks(content), ...uses] };
}

function toSystem(messages: readonly Message[]): unknown {
  const contents = messages.map(({ content }) => content);
  return contents.every((content) => typeof content === "string") ? contents.join("\n\n") : contents.flatMap(toBlocks);
}

function toTool(tool: { readonly function?: OpenAiFunction }): object {
  if (tool.function === undefined) return tool;
  const { name, description, parameters = { type: "object" } } = tool.function;
  return { name, description, input_schema: parameters };
}

function toToolChoice(choice: unknown): unknown {
  if (typeof choice === "string") return { type: choice === "required" ? "any" : choice };
  const name = (choice as { function?: OpenAiFunction } | undefined)?.function?.name;
  return name === undefined ? choice : { type: "tool", name };
}

/** Suites are written in OpenAI's shapes, so that one suite serves both APIs. Anthropic's own pass through. */
export function anthropicRequest({ model, messages, params }: ChatRequest, { stream }: Habits): RequestBody {
  const { stop, tools, tool_choice, max_completion_tokens, ...rest } = params;
  const system = messages.filter(isSystem);
  return {
    model,
    max_tokens: max_completion_tokens ?? DEFAULT_MAX_TOKENS,
    stop_sequences: typeof stop === "string" ? [stop] : stop,
    ...rest,
    system: system.length > 0 ? toSystem(system) : rest.system,
    messages: messages.filter((message) => !isSystem(message)).map(toMessage),
    tools: Array.isArray(tools) ? tools.map(toTool) : tools,
    tool_choice: toToolChoice(tool_choice),
    stream,
  };
}
