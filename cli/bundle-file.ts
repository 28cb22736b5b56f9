import { readFile } from 'node:fs/promises';
import { type OpenBundle, openBundle } from '../hub/audit/export/bundle.ts';
import { Verifier } from '../hub/audit/seals/signing.ts';
import { timelineOf, titleOf } from '../hub/audit/traces/view.ts';
import { outcomeOf } from '../hub/store/index/tasks.ts';
import type { TraceView } from '../schemas/api/traces.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { decode } from '../text/decode.ts';

export async function readText(file: string): Promise<string> {
  try {
    return decode(await readFile(file));
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

async function readKey(file: string): Promise<Verifier> {
  const pem = await readText(file);
  try {
    return new Verifier(pem);
  } catch {
    throw new UsageError(`${file} is not an audit key. Give the hub's audit.pub.`);
  }
}

/** Fails with `Refused` unless the bundle verifies. */
export async function readBundle(file: string, keyFile: string | undefined): Promise<OpenBundle> {
  const trusted = keyFile === undefined ? undefined : await readKey(keyFile);
  const bundle = await openBundle(await readText(file), trusted);
  if (!trusted) console.error('Without --key, nothing shows that this bundle comes from your hub.');
  return bundle;
}

/** As a hub would show the trace. */
export function viewOf({ trace_id, labels, records }: OpenBundle): Omit<TraceView, 'cursor'> {
  const [first] = labels;
  const erased = labels.some(({ erases }) => erases);
  const steps = labels.flatMap(({ tasks = [] }) => tasks).sort((a, b) => a.step - b.step);
  return {
    trace_id,
    time: new Date(first?.time ?? 0).toISOString(),
    type: first?.opens?.type ?? 'action',
    project: first?.project,
    title: erased ? '(erased)' : titleOf(records),
    outcome: erased ? 'erased' : outcomeOf([...new Map(steps.map((task) => [task.name, task])).values()]),
    sealed: true,
    erased,
    records: timelineOf(records),
  };
}
