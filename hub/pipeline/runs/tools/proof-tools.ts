import { limitsOf } from '../../../../schemas/config/limits.ts';
import type { ToolHandlers } from '../../../../schemas/ports/tools.ts';
import { PROOF_ROUTE } from '../../../../schemas/proof.ts';
import { ofKind } from '../../../../schemas/records.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { routesIn } from '../../../store/journal/run-record.ts';

export const proofTools = ({ journal }: { journal: Journal }): ToolHandlers => ({
  async claim_to_prove(_, { event, project }) {
    const records = await journal.read(event.trace_id, ['routing', 'report']);
    const { revises } = routesIn(records).find(({ id }) => id === PROOF_ROUTE) ?? {};
    const report = ofKind(records, 'report').find(({ route }) => route === revises)?.report;
    return { report, most_runs: limitsOf(project).runsPerProof };
  },
});
