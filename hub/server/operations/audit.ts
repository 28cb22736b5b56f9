import { Readable } from 'node:stream';
import { z } from 'zod';
import { AuditStatus, Erasure, RecordLine, VerifyLine } from '../../../schemas/api/audit.ts';
import { Failure } from '../../../schemas/api/failure.ts';
import { messageOf, Refused } from '../../../schemas/errors.ts';
import { Timestamp, TraceId } from '../../../schemas/names.ts';
import { now } from '../../../schemas/records.ts';
import { Bundle } from '../../audit/export/bundle.ts';
import { exportTrace } from '../../audit/export/export.ts';
import { recordsIn } from '../../audit/export/period.ts';
import type { AuditParts } from '../../audit/parts.ts';
import { dueExpiry } from '../../audit/removal/expiry.ts';
import { quotationsOf } from '../../audit/removal/quotations.ts';
import { confirmClock } from '../../audit/removal/retention.ts';
import { daysOfRoomLeft } from '../../audit/room.ts';
import { findTrace } from '../../audit/traces/summary.ts';
import { verifyJournal } from '../../audit/verify/verify.ts';
import { requireWholeHub } from '../../policy/access/whole-hub.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { CLOCK_SKEW_MS } from '../../store/index/messages.ts';
import type { Store } from '../../store/jetstream/store.ts';
import { actionRecord, recordAccess, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import { type Operation, operation } from '../operation.ts';
import { Moment } from './moment.ts';

interface Parts {
  setup: Setup;
  store: Store;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
}

/** The status has long been sent when a stream fails, so its last line says so. */
function jsonLines({ setup }: Pick<Parts, 'setup'>, values: AsyncIterable<object>): Readable {
  async function* lines() {
    try {
      for await (const value of values) yield `${JSON.stringify(value)}\n`;
    } catch (error) {
      yield `${JSON.stringify({ error: setup.redact(messageOf(error)) })}\n`;
    }
  }
  return Readable.from(lines(), { objectMode: false });
}

export function auditOperations(parts: Parts, auditing: AuditParts): Operation[] {
  const { seals, sealer, ledger, eraser } = auditing;

  const status = operation({
    method: 'GET',
    path: '/audit',
    summary: 'Give the public key, the latest seal and the room that is left',
    permission: 'audit',
    input: z.object({}),
    output: AuditStatus,
    async run() {
      const { seal } = await seals.end();
      return {
        time: now(),
        public_key: seals.signer.pem,
        key: seals.signer.id,
        latest_seal: seal && { number: seal.number, time: seal.time, text: seal.signed },
        expired_before: seal?.expiry?.before,
        retention_days: parts.setup.config.journal.retention / 86_400_000,
        days_of_room_left: Math.floor(await daysOfRoomLeft(parts)),
      };
    },
  });

  const verify = operation({
    method: 'POST',
    path: '/audit/verify',
    summary: 'Check the whole journal against its seals; answers in JSON Lines',
    permission: 'audit',
    input: z.object({
      seal: z
        .string()
        .max(10_000)
        .optional()
        .describe('A seal that you kept, which the journal must still have'),
    }),
    output: { eachLine: VerifyLine },
    run({ seal }, principal) {
      requireWholeHub(principal);
      return jsonLines(parts, verifyJournal(parts, auditing, seal));
    },
  });

  const records = operation({
    method: 'GET',
    path: '/audit/records',
    summary: "Stream a period's records as JSON Lines, metadata only unless asked; this is recorded",
    permission: 'audit',
    input: z.object({
      since: Moment,
      until: Moment.optional(),
      content: z.union([z.boolean(), z.stringbool()]).default(false),
    }),
    output: { eachLine: z.union([RecordLine, Failure]) },
    async run({ since, until = Date.now(), content }, principal) {
      const period = `${new Date(since).toISOString()} to ${new Date(until).toISOString()}`;
      await recordChange(
        parts,
        actionRecord(principal, 'stream', `${content ? 'records' : 'metadata'} from ${period}`),
      );
      return jsonLines(parts, recordsIn(parts, { since, until, content }, principal));
    },
  });

  const bundle = operation({
    method: 'POST',
    path: '/traces/:id/export',
    summary: 'Give a trace as a signed bundle; the export is recorded',
    permission: 'audit',
    input: z.object({ id: TraceId }),
    output: Bundle,
    async run({ id }, principal) {
      await recordAccess(parts, await findTrace(parts, id, principal), actionRecord(principal, 'export'));
      return exportTrace(parts, auditing, id, principal.name);
    },
  });

  const erase = operation({
    method: 'POST',
    path: '/traces/:id/erase',
    summary: 'Erase a trace for good, leaving a signed record of that, and name the traces that quote it',
    permission: 'administer',
    input: z.object({
      id: TraceId,
      reason: z.string().max(500).optional(),
      quoting: z.boolean().default(false).describe('Also erase the traces that quote it'),
    }),
    output: Erasure,
    async run({ id, reason, quoting: andQuoting }, principal): Promise<Erasure> {
      const trace = await findTrace(parts, id, principal);
      const action = actionRecord(principal, 'erase', reason);
      let messages = await eraser.erase(trace, action);
      // Only now, when no run can quote it anew.
      const { quoting, unreadable } = await quotationsOf(parts, trace);
      for (const other of andQuoting ? quoting : [])
        messages += await eraser.erase(await findTrace(parts, other, principal), action);
      await ledger.updateOrWarn();
      return {
        trace_id: id,
        erased: true,
        messages,
        quoted_by: andQuoting ? [] : quoting,
        also_erased: andQuoting ? quoting : [],
        unreadable,
      };
    },
  });

  const confirm = operation({
    method: 'POST',
    path: '/audit/confirm-clock',
    summary: "Say that the hub's date is right, so that traces which are too old by it expire",
    permission: 'administer',
    input: z.object({ time: Timestamp.describe('The time now, by your own clock') }),
    output: z.object({ confirmed: Timestamp }),
    async run({ time }, principal) {
      requireWholeHub(principal);
      if (Math.abs(Date.parse(time) - Date.now()) > CLOCK_SKEW_MS)
        throw new Refused(`the hub's clock says ${now()}, and yours ${time}; set them right first`);
      await recordChange(parts, actionRecord(principal, 'confirm the clock at', time));
      await sealer.sealEverything();
      await confirmClock(parts, seals);
      const expiry = await dueExpiry(parts, seals);
      if (expiry) await sealer.seal(expiry);
      return { confirmed: time };
    },
  });

  return [status, verify, records, bundle, erase, confirm];
}
