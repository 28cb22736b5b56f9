import { LONGEST_RUN_MS } from '../../schemas/declaration.ts';
import { PROVER } from '../../schemas/proof.ts';
import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import triage from '../triage/index.ts';

// It reads a failure as triage does, but asks no model.
const READS = triage.needs?.filter((tool) => tool !== 'model') ?? [];

export default defineAgent({
  name: PROVER,
  version: VERSION,
  description: 'Finds the commit that broke a build by running its failing tests',
  handles: ['test_result'],
  needs: [...READS, 'claim_to_prove', 'git_parents', 'run_command'],
  constraints: { on_request: true, concurrency: 2, timeout_ms: LONGEST_RUN_MS },
  async run(event, hub) {
    if (event.result !== 'failed') return { title: 'There is nothing to prove', silent: true };
    const { prove } = await import('./prove.ts');
    return prove(event, hub);
  },
});
