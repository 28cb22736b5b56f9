/** Writes a Hugging Face folder of SmolLM2 as GGUF. llama.cpp's own converter needs PyTorch, and is not in its package. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 };
const TENSOR = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3 };

const NAMES = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  'model.layers': 'blk',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

const [folder, target] = process.argv.slice(2);
const read = (name: string) => readFileSync(join(folder, name));
const json = (name: string) => JSON.parse(read(name).toString());

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const string = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function typed(value: any): Buffer {
  if (typeof value === 'string') return Buffer.concat([u32(VALUE.string), string(value)]);
  if (typeof value === 'number')
    return Buffer.concat(
      Number.isInteger(value) ? [u32(VALUE.u32), u32(value)] : [u32(VALUE.f32), f32(value)],
    );
  const [type, encode]: any = typeof value[0] === 'string' ? [VALUE.string, string] : [VALUE.i32, u32];
  return Buffer.concat([
    u32(VALUE.array),
    u32(type),
    u64(value.length),
    ...value.map((item: any) => encode(item)),
  ]);
}

const config = json('config.json');
const { model, added_tokens } = json('tokenizer.json');
const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
const special = new Set(added_tokens.map(({ content }: any) => content));
const headSize = config.hidden_size / config.num_attention_heads;

const metadata = Object.entries({
  'general.architecture': typed('llama'),
  'llama.block_count': typed(config.num_hidden_layers),
  'llama.context_length': typed(config.max_position_embeddings),
  'llama.embedding_length': typed(config.hidden_size),
  'llama.feed_forward_length': typed(config.intermediate_size),
  'llama.attention.head_count': typed(config.num_attention_heads),
  'llama.attention.head_count_kv': typed(config.num_key_value_heads),
  'llama.attention.layer_norm_rms_epsilon': typed(config.rms_norm_eps),
  'llama.rope.freq_base': Buffer.concat([u32(VALUE.f32), f32(config.rope_theta)]),
  'tokenizer.ggml.model': typed('gpt2'),
  'tokenizer.ggml.pre': typed('smollm'),
  'tokenizer.ggml.tokens': typed(tokens),
  'tokenizer.ggml.token_type': typed(
    tokens.map((token) => (special.has(token) ? TOKEN.control : TOKEN.normal)),
  ),
  'tokenizer.ggml.merges': typed(model.merges),
  'tokenizer.ggml.bos_token_id': typed(config.bos_token_id),
  'tokenizer.ggml.eos_token_id': typed(config.eos_token_id),
  'tokenizer.chat_template': typed(json('tokenizer_config.json').chat_template),
});

/** Hugging Face rotates a head's two halves against each other, and llama.cpp its neighbouring rows. */
function interleaved(data: Buffer, rows: number): Buffer {
  const rowBytes = data.length / rows;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const place = row % headSize;
      const from = row - place + (place % 2) * (headSize / 2) + Math.floor(place / 2);
      return data.subarray(from * rowBytes, (from + 1) * rowBytes);
    }),
  );
}

const widened = (bf16: Buffer) =>
  Buffer.concat(Array.from({ length: bf16.length / 2 }, (_, at) => u32(bf16.readUInt16LE(at * 2) * 2 ** 16)));

const weights = read('model.safetensors');
const start = 8 + Number(weights.readBigUInt64LE());
const { __metadata__: _, ...tensors } = JSON.parse(weights.subarray(8, start).toString());

const [descriptions, contents]: Buffer[][] = [[], []];
let offset = 0;
for (const [original, { shape, data_offsets }] of Object.entries<any>(tensors)) {
  const name = Object.entries(NAMES).reduce((text, [from, to]) => text.replace(from, to), original);
  const stored = weights.subarray(start + data_offsets[0], start + data_offsets[1]);
  const isNorm = shape.length === 1;
  const data = padded(
    isNorm ? widened(stored) : /attn_[qk]\./.test(name) ? interleaved(stored, shape[0]) : stored,
  );
  const type = isNorm ? TENSOR.f32 : TENSOR.bf16;
  descriptions.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
  contents.push(data);
  offset += data.length;
}

const head = [Buffer.from('GGUF'), u32(3), u64(contents.length), u64(metadata.length)];
const entries = metadata.flatMap(([key, value]) => [string(key), value]);
writeFileSync(
  target,
  Buffer.concat([padded(Buffer.concat([...head, ...entries, ...descriptions])), ...contents]),
);
