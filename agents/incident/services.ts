import type { ServiceFinding } from '../../schemas/workings.ts';
import type { Diagnosis } from '../analysis/diagnose/index.ts';
import { CLEAR } from '../analysis/diagnose/shift.ts';
import type { Candidate } from '../analysis/diagnose/signals.ts';

/** What the metrics show of each service, which comes with its caller. */
export function describeServices(
  services: [name: string, caller: string | undefined][],
  candidates: Map<string, Candidate>,
  diagnosis: Diagnosis,
): ServiceFinding[] {
  const reasons = new Map(diagnosis.services.map(({ service, reasons }) => [service, reasons]));
  return services.map(([name, caller]) => {
    const shifts = candidates.get(name)?.shifts ?? [];
    const hasShifted = shifts.some(({ strength }) => strength >= CLEAR);
    // A service graph counts the calls to a database, which says nothing of its health.
    const isMeasured = shifts.some(({ kind }) => kind !== 'traffic');
    const state = hasShifted ? 'shifted' : isMeasured ? 'steady' : 'not seen';
    return { name, caller, state, signs: reasons.get(name) ?? [] };
  });
}
