import { stringify } from 'safe-stable-stringify';
import { z } from 'zod';
import { Refused } from '../../../schemas/errors.ts';
import { Timestamp, TraceId } from '../../../schemas/names.ts';
import { parseOr } from '../../../schemas/parse.ts';
import type { TraceRecord } from '../../../schemas/records.ts';
import { FORMAT, type Label } from '../../store/format/label.ts';
import { digestOf } from '../../store/format/message.ts';
import { unpackRecords } from '../../store/format/payload.ts';
import { STREAMS } from '../../store/format/streams.ts';
import { rootFrom } from '../seals/merkle.ts';
import { lineOf, readSeal } from '../seals/seal.ts';
import { type Signer, Verifier } from '../seals/signing.ts';

const BundledMessage = z.object({
  stream: z.enum(STREAMS),
  sequence: z.int(),
  subject: z.string(),
  label: z.string(),
  payload: z.string().describe('Base64'),
  seal: z.int(),
  path: z.array(z.union([z.object({ left: z.string() }), z.object({ right: z.string() })])),
});

const Contents = z.object({
  format: z.literal(FORMAT),
  trace_id: TraceId,
  exported: z.object({ time: Timestamp, user: z.string() }),
  public_key: z.string(),
  keys: z
    .record(z.string(), z.string())
    .describe("The trace's own keys in base64, by the id of their data key"),
  messages: z.array(BundledMessage),
  bodies: z.record(z.string(), z.string()),
  seals: z.record(z.string(), z.string()).describe('Head and signature, by number'),
});
export type BundleContents = z.infer<typeof Contents>;

export const Bundle = Contents.extend({ signature: z.string() });
export type Bundle = z.infer<typeof Bundle>;

const Signed = z.looseObject({ signature: z.string(), public_key: z.string() });

/** The signature covers every other field, known or not, however the file is spaced or ordered. */
export const signBundle = (contents: BundleContents, signer: Signer): Bundle => ({
  ...contents,
  signature: signer.sign('bundle', stringify(contents)),
});

export interface OpenBundle extends Pick<BundleContents, 'trace_id' | 'exported'> {
  /** The id of the key that signed it. */
  key: string;
  labels: Label[];
  records: TraceRecord[];
  seals: number;
}

const damaged = (why: string) => new Refused(`The bundle does not verify: ${why}.`);

/**
 * Verifies and decrypts a bundle, or fails with `Refused`. Without `trusted` it is held against the key that it
 * names itself, which shows damage but not forgery.
 */
export async function openBundle(text: string, trusted?: Verifier): Promise<OpenBundle> {
  const { unsigned, signature, named } = splitSignature(text);
  const key = trusted ?? named;
  if (!key.accepts('bundle', stringify(unsigned), signature))
    throw damaged(
      named.id === key.id
        ? 'it was changed after it was signed'
        : `it names the key ${named.id}, not ${key.id}`,
    );
  const bundle = parseOr(Contents, unsigned, (problems) =>
    damaged(`this version cannot read it (${problems})`),
  );

  const seals = new Map(
    Object.values(bundle.seals)
      .map((signed) => readSeal(signed, key))
      .map((seal) => [seal?.number, seal]),
  );
  const records: TraceRecord[] = [];
  for (const { payload, seal, path, ...rest } of bundle.messages) {
    const message = { ...rest, payload: Buffer.from(payload, 'base64') };
    const line = lineOf({ ...rest, trace: bundle.trace_id, digest: digestOf(message) });
    if (rootFrom(line, path) !== seals.get(seal)?.root)
      throw damaged(`seal ${seal} does not cover ${rest.stream} ${rest.sequence}`);
    const unpacked = await unpackRecords(message, {
      traceKey: async (label) => Buffer.from(bundle.keys[label.key] ?? '', 'base64'),
      body: async (name) => Buffer.from(bundle.bodies[name] ?? '', 'base64'),
    }).catch(() => {
      throw damaged(`${rest.stream} ${rest.sequence} cannot be decrypted`);
    });
    records.push(...unpacked);
  }
  const labels = bundle.messages.map(({ label }): Label => JSON.parse(label));
  return {
    trace_id: bundle.trace_id,
    exported: bundle.exported,
    key: key.id,
    labels,
    records,
    seals: seals.size,
  };
}

function splitSignature(text: string) {
  try {
    const whole = JSON.parse(text);
    const named = new Verifier(Signed.parse(whole).public_key);
    // Not the parser's copy, which may leave a field out.
    const { signature, ...unsigned }: z.infer<typeof Signed> = whole;
    return { unsigned, signature, named };
  } catch {
    throw damaged('it is cut short or damaged, or is no bundle at all');
  }
}
