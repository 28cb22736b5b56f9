import { LONGEST_COMMAND_MS } from '../../schemas/config/sandbox.ts';
import { VERSION } from '../../schemas/version.ts';
import { SUSPECTS_NEEDS } from '../analysis/suspects/index.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';
import { PAST_NEEDS } from '../triage/past.ts';

const READS = ['build_details', 'list_dir', 'read_file', 'search_code', 'git_log', 'git_diff'] as const;
const EDITS = ['git_status', 'write_file', 'run_command', 'propose_change'] as const;

export default defineAgent({
  name: 'fix',
  version: VERSION,
  description: 'Reproduces a failed build, finds a patch that makes its tests pass, and asks to propose it',
  handles: ['test_result'],
  needs: [...new Set([...READS, ...EDITS, ...PAST_NEEDS, ...SUSPECTS_NEEDS, 'model'] as const)],
  // Each attempt may run the tests twenty times or so, though mostly only the failing ones.
  constraints: { on_request: true, concurrency: 2, timeout_ms: 24 * LONGEST_COMMAND_MS },
  async run(event, hub) {
    if (event.result !== 'failed') return { title: 'There is nothing to fix', silent: true };
    const { fix } = await import('./graph.ts');
    return withModelFailure(hub, fix(event, hub));
  },
});
