import { VERSION } from '../../schemas/version.ts';
import { SUSPECTS_NEEDS } from '../analysis/suspects/index.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';
import { abortedReport, passedReport } from './outcomes.ts';
import { PAST_NEEDS, readPast } from './past.ts';

const OWN_NEEDS = [
  'project',
  'build_details',
  'build_log',
  'list_dir',
  'read_file',
  'git_log',
  'git_diff',
  'model',
] as const;

export default defineAgent({
  name: 'triage',
  version: VERSION,
  description: 'Says whether a failed build is the fault of the change, and what to look at',
  handles: ['test_result'],
  needs: [...new Set([...OWN_NEEDS, ...PAST_NEEDS, ...SUSPECTS_NEEDS])],
  async run(event, hub) {
    if (event.result === 'passed') return passedReport(event, (await readPast(event, hub))?.build);
    if (event.result === 'aborted') return abortedReport();
    const { triage } = await import('./triage.ts');
    return withModelFailure(hub, triage(event, hub));
  },
});
