import { describeAddress } from '../schemas/address.ts';
import type { RecordOf, TraceRecord } from '../schemas/records.ts';
import { counted, oneLine } from './wording.ts';

export function describeGrade({ why, user, grade }: RecordOf<'grade'>): string {
  return why ?? (grade === 'none' ? `${user} took the mark back.` : `${user} marked it ${grade}.`);
}

/** One line of a trace's timeline. */
export function describeRecord(record: TraceRecord): string {
  switch (record.kind) {
    case 'webhook':
      return `${counted(Buffer.byteLength(record.body, record.encoding), 'byte')} on the connection ${record.connection}`;
    case 'event':
      return `${record.event.type} in ${record.event.project ?? 'no project'}: ${record.event.title}`;
    case 'routing':
      return record.reason
        ? `no run: ${record.reason}`
        : `to ${record.routes.map(({ agent }) => agent).join(', ')}`;
    case 'dispatch':
      return `${record.agent} ${record.version}, attempt ${record.attempt}, granted ${record.grant.supported.join(', ') || 'no tools'}`;
    case 'call': {
      const outcome =
        'error' in record.answer ? `failed: ${oneLine(record.answer.error)}` : `${record.duration_ms} ms`;
      return `${record.tool} ${oneLine(JSON.stringify(record.arguments), 80)} (${outcome})`;
    }
    case 'approval_request':
      return `${record.tool} waits for a person: ${oneLine(record.reason)}`;
    case 'approval':
      if (record.decision === 'withdrawn') return `withdrawn: ${record.note}`;
      return record.decision === 'expired'
        ? 'nobody decided in time'
        : `${record.decision} by ${record.user}`;
    case 'intent':
      return `about to call ${record.tool}`;
    case 'report': {
      const unsent = record.undeliverable?.map((reason) => `; not posted: ${reason}`).join('') ?? '';
      return `${record.agent}: ${oneLine(record.report.title)}${unsent}`;
    }
    case 'delivery':
      return record.action === 'sent'
        ? `sent to ${record.connection}`
        : `${record.action} on ${record.connection}: ${record.url ?? describeAddress(record.address)}`;
    case 'skipped':
    case 'dead_letter':
      return `${record.task}: ${oneLine(record.reason, 400)}`;
    case 'deferred':
      return `${record.task} waits until ${record.until}: ${record.reason}`;
    case 'failure':
      return `${record.task}, attempt ${record.attempt}: ${oneLine(record.reason, 400)}`;
    case 'grade':
      return `${record.agent}${record.why ? ` was ${record.grade}` : ''}: ${describeGrade(record)}`;
    case 'action':
      return `${record.user}: ${record.action}${record.target ? ` ${record.target}` : ''}`;
  }
}
