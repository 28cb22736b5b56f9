import { access, constants } from 'node:fs/promises';
import type { Check } from '../../schemas/ports/adapter.ts';
import { now } from '../../schemas/records.ts';
import { counted } from '../../text/wording.ts';
import type { Setup } from '../policy/setup.ts';
import type { Index } from '../store/index/index.ts';
import type { Store } from '../store/jetstream/store.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { State } from '../store/state/state.ts';
import type { AuditParts } from './parts.ts';
import { overdueMs } from './removal/retention.ts';
import { roomLeft } from './room.ts';
import { sealAgeSeconds } from './seals/seal-age.ts';
import type { SealCopy } from './seals/seal-copy.ts';
import type { Seals } from './seals/seals.ts';

interface Parts {
  setup: Setup;
  store: Store;
  state: State;
  index: Index;
  journal: Journal;
}

const STALE_SEAL_SECONDS = 600;
const FEW_DAYS = 14;
const DAY_MS = 86_400_000;
/** Every stop of the hubs puts expiry back a little. */
const USUAL_DELAY_DAYS = 7;

async function checkRoom(parts: Pick<Parts, 'setup' | 'store'>): Promise<Check> {
  const { name, bytes, days } = await roomLeft(parts);
  const left =
    bytes > 0
      ? `${name} has room for about ${counted(Math.floor(days), 'day')}`
      : `${name} is full, so new events are refused`;
  const ok = days >= FEW_DAYS;
  return {
    subject: 'journal room',
    ok,
    detail: ok ? left : `${left}; add room, or shorten journal.retention`,
  };
}

async function checkSeals(parts: Pick<Parts, 'store'>): Promise<Check> {
  const age = Math.round(await sealAgeSeconds(parts));
  const ok = age <= STALE_SEAL_SECONDS;
  return {
    subject: 'seals',
    ok,
    detail: `the latest is ${age} s old${ok ? '' : "; the hub's log says why"}`,
  };
}

async function checkCopy(copy: SealCopy): Promise<Check> {
  const failure = (detail: string) => ({ subject: 'seal copy', ok: false, detail });
  const isWritable = await access(copy.dir, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (!isWritable)
    return failure(
      `${copy.dir} cannot be written, so a rollback would go unnoticed; set journal.sealCopy.dir`,
    );
  for (const [name, text] of await copy.all()) {
    const contradiction = await copy.contradiction(text);
    if (contradiction) return failure(`${name} ${contradiction}`);
  }
  return { subject: 'seal copy', ok: true, detail: `kept in ${copy.dir}` };
}

async function checkRetention(
  parts: Pick<Parts, 'setup' | 'state' | 'index' | 'journal'>,
  seals: Seals,
): Promise<Check> {
  const days = Math.floor((await overdueMs(parts, seals)) / DAY_MS);
  const delay = `by this hub's date, ${now()}, expiry is ${counted(days, 'day')} late`;
  const ok = days < USUAL_DELAY_DAYS;
  const advice =
    'no hub ran for that long, or a date is wrong. If it is right, run "signalbox audit confirm-clock"';
  return { subject: 'retention', ok, detail: ok ? 'no trace is long overdue' : `${delay}: ${advice}` };
}

export const auditChecks = (parts: Parts, { copy, seals }: AuditParts): Promise<Check[]> =>
  Promise.all([checkRoom(parts), checkSeals(parts), checkCopy(copy), checkRetention(parts, seals)]);
