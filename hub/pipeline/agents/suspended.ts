import type { RecordOf } from '../../../schemas/records.ts';

/** Thrown by a tool call that must wait for a person. It ends the attempt at once, whatever the agent makes of it. */
export class Suspended extends Error {
  constructor(readonly request: RecordOf<'approval_request'>) {
    super('the run waits for approval');
  }
}
