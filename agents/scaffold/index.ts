import { VERSION } from '../../schemas/version.ts';
import { LOCATE_NEEDS } from '../analysis/locate/index.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';

export default defineAgent({
  name: 'scaffold',
  version: VERSION,
  description: 'Finds the files that an issue concerns, and turns its criteria into pending tests.',
  handles: ['issue_created'],
  needs: [
    ...new Set([...LOCATE_NEEDS, 'list_dir', 'read_file', 'search_code', 'git_activity', 'model'] as const),
  ],
  async run(event, hub) {
    const { scaffoldIssue } = await import('./graph.ts');
    return withModelFailure(hub, scaffoldIssue(event, hub));
  },
});
