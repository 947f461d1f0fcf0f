/** Writes GGUF version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md */

const ALIGNMENT = 32;
const END_TOKEN = 2;
const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, byte: 6 };

/** ChatML with `<think>` and `<tool_call>`, from which llama.cpp works out how to parse reasoning and tool calls. */
const CHAT_TEMPLATE = [
  "{% if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}",
  "{% for m in messages %}<|im_start|>{{ m.role }}\n",
  "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content or '' }}",
  "{% for call in m.tool_calls or [] %}",
  '<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>',
  "{% endfor %}<|im_end|>\n{% endfor %}",
  "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}",
].join("");

const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const float32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer);
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODE = { uint32, int32: uint32, float32, string };

function entry(key: string, type: keyof typeof ENCODE, value: unknown): Buffer {
  const encode = ENCODE[type] as (value: unknown) => Buffer;
  const body = Array.isArray(value)
    ? [uint32(VALUE_TYPE.array), uint32(VALUE_TYPE[type]), uint64(value.length), ...value.map(encode)]
    : [uint32(VALUE_TYPE[type]), encode(value)];
  return Buffer.concat([string(key), ...body]);
}

interface Tensor {
  readonly name: string;
  readonly shape: readonly number[];
  readonly data: Buffer;
}

/** Each row is a multiple of the alignment, so tensors need no padding. */
function tensor(
  name: string,
  [width, rows]: readonly [number, number],
  at: (row: number, column: number) => number,
): Tensor {
  const values = Float32Array.from({ length: rows * width }, (_, i) => at(Math.floor(i / width), i % width));
  return { name: `${name}.weight`, shape: rows === 1 ? [width] : [width, rows], data: Buffer.from(values.buffer) };
}

function gguf(metadata: readonly Buffer[], tensors: readonly Tensor[]): Buffer {
  let offset = 0;
  const index = tensors.flatMap(({ name, shape, data }) => {
    offset += data.length;
    return [string(name), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset - data.length)];
  });
  const counts = [uint32(3), uint64(tensors.length), uint64(metadata.length)];
  const head = Buffer.concat([Buffer.from("GGUF"), ...counts, ...metadata, ...index]);
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([head, padding, ...tensors.map(({ data }) => data)]);
}

/**
 * A 300 KB Llama model that answers every prompt with `pieces`, one token each, and then stops or, if `endless`, starts
 * over. Pieces must differ, and have two characters or more. A prompt costs about one token for each character. A greater
 * `width` makes it larger and slower.
 *
 * Its one block is all zeros, so the next token depends on the last alone: an ordinary token lights dimension 0,
 * piece i lights dimension i + 1, and dimension i calls up piece i.
 */
export function modelSaying(pieces: readonly string[], { endless = false, width = 64 } = {}): Buffer {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const printable = Array.from({ length: 94 }, (_, i) => String.fromCharCode(33 + i));
  const ordinary = ["<unk>", "<s>", "</s>", ...bytes, "▁", ...printable];
  const tokens = [...ordinary, ...pieces.map((piece) => piece.replaceAll(" ", "▁"))];
  const types = [TOKEN_TYPE.unknown, TOKEN_TYPE.control, TOKEN_TYPE.control, ...bytes.map(() => TOKEN_TYPE.byte)];
  const lit = (token: number): number => Math.max(0, token - ordinary.length + 1);
  const calledUp = (dimension: number): number | undefined => {
    if (dimension === pieces.length) return endless ? ordinary.length : END_TOKEN;
    return dimension < pieces.length ? ordinary.length + dimension : undefined;
  };
  const sizes = {
    "llama.context_length": 4096,
    "llama.embedding_length": width,
    "llama.feed_forward_length": width,
    "llama.block_count": 1,
    "llama.attention.head_count": 2,
    "llama.attention.head_count_kv": 2,
    "llama.rope.dimension_count": width / 2,
    "tokenizer.ggml.unknown_token_id": 0,
    "tokenizer.ggml.bos_token_id": 1,
    "tokenizer.ggml.eos_token_id": END_TOKEN,
  };
  const metadata = [
    entry("general.architecture", "string", "llama"),
    ...Object.entries(sizes).map(([key, size]) => entry(key, "uint32", size)),
    entry("llama.attention.layer_norm_rms_epsilon", "float32", 1e-5),
    entry("tokenizer.chat_template", "string", CHAT_TEMPLATE),
    entry("tokenizer.ggml.model", "string", "llama"),
    entry("tokenizer.ggml.tokens", "string", tokens),
    entry(
      "tokenizer.ggml.token_type",
      "int32",
      tokens.map((_, token) => types[token] ?? TOKEN_TYPE.normal),
    ),
    entry("tokenizer.ggml.scores", "float32", Array(tokens.length).fill(0)),
  ];
  const block = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return gguf(metadata, [
    tensor("token_embd", [width, tokens.length], (token, dimension) => (dimension === lit(token) ? 1 : 0)),
    tensor("output", [width, tokens.length], (token, dimension) => (token === calledUp(dimension) ? 5 : 0)),
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => tensor(name, [width, 1], () => 1)),
    ...block.map((name) => tensor(`blk.0.${name}`, [width, width], () => 0)),
  ]);
}
