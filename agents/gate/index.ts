import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import { PAST_NEEDS } from '../triage/past.ts';

export default defineAgent({
  name: 'gate',
  version: VERSION,
  description: 'Sets the status signalbox/tests, which passes a commit whose every failure is excused',
  handles: ['test_result'],
  needs: [
    'commit_builds',
    'quarantined_tests',
    'rerun_once',
    'project',
    ...PAST_NEEDS,
    'build_details',
    'build_log',
    'list_dir',
    'git_log',
    'follow_references',
  ],
  constraints: { on_gate: true, requires: ['commit_builds', 'project'] },
  async run(event, hub) {
    const { gate } = await import('./gate.ts');
    return gate(event, hub);
  },
});
