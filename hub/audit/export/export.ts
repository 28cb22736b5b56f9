import { Refused } from '../../../schemas/errors.ts';
import { now } from '../../../schemas/records.ts';
import { FORMAT, type Label } from '../../store/format/label.ts';
import { intactBody } from '../../store/format/payload.ts';
import type { Index } from '../../store/index/index.ts';
import { readBody } from '../../store/jetstream/bodies.ts';
import type { Store } from '../../store/jetstream/store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { AuditParts } from '../parts.ts';
import { erasedPositions, keyOf } from '../removal/erase.ts';
import { entryOf, type FullSeal, lineOf } from '../seals/seal.ts';
import { covers } from '../seals/seals.ts';
import { type Bundle, type BundleContents, signBundle } from './bundle.ts';

interface Parts {
  store: Store;
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

/** In base64 this must still fit in one JavaScript string, for the hub and for the reader. */
const LARGEST_BODIES = 256 * 2 ** 20;

const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');

/** All that a trace holds, sealed, with the keys to it alone. The hub signs nothing that it finds damaged. */
export async function exportTrace(
  parts: Parts,
  { seals, sealer }: AuditParts,
  trace: string,
  user: string,
): Promise<Bundle> {
  const { store, index, journal, keyring } = parts;
  await journal.caughtUp();
  const indexed = index.messages.ofTrace(trace);
  await sealer.seal();
  const known = new Set([...indexed.map(keyOf), ...(await erasedPositions(parts, trace))]);

  const bundle: BundleContents = {
    format: FORMAT,
    trace_id: trace,
    exported: { time: now(), user },
    public_key: seals.signer.pem,
    keys: {},
    messages: [],
    bodies: {},
    seals: {},
  };
  let seal: FullSeal | undefined;
  let bodyBytes = 0;
  for (const message of indexed.filter(({ counts }) => counts)) {
    const { stream, sequence } = message;
    if (!seal || !covers(seal, message)) {
      seal = await seals.covering(message, seal && seal.through[stream] < sequence ? seal.number : undefined);
      bundle.seals[seal.number] = seal.signed;
      requireAll(
        seal,
        trace,
        (key) => known.has(key) || index.messages.ofTrace(trace).map(keyOf).includes(key),
      );
    }
    const leaf = seal.lines.indexOf(lineOf(message));
    if (leaf < 0) throw incomplete(trace);

    const { subject, label, payload } = await journal.fetch(message);
    bundle.messages.push({
      stream,
      sequence,
      subject,
      label,
      payload: base64(payload),
      seal: seal.number,
      path: seal.tree.pathOf(leaf),
    });
    const { key, bodies = [] }: Label = JSON.parse(label);
    bundle.keys[key] = base64(await keyring.traceKey(key, trace));
    for (const name of bodies) {
      const body = intactBody(name, await readBody(store, name));
      bodyBytes += body.length;
      if (bodyBytes > LARGEST_BODIES)
        throw new Refused(`a bundle holds at most ${LARGEST_BODIES / 2 ** 20} MiB of compressed records`);
      bundle.bodies[name] = base64(body);
    }
  }
  return signBundle(bundle, seals.signer);
}

const incomplete = (trace: string) =>
  new Refused(`trace ${trace} is not as it was sealed; run "signalbox audit verify"`);

/** A rebuilt index knows nothing of a message that was removed, but the seals do. */
function requireAll(seal: FullSeal, trace: string, isKnown: (key: string) => boolean): void {
  if (seal.lines.map(entryOf).some((entry) => entry.trace === trace && !isKnown(keyOf(entry))))
    throw incomplete(trace);
}
