import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';

export default defineAgent({
  name: 'review',
  version: VERSION,
  description: 'Checks changed lines for leaked secrets, sure mistakes and breaches of the team’s own rules.',
  handles: ['review_code'],
  needs: ['git_changes', 'git_diff', 'list_dir', 'read_file', 'review_context', 'model'],
  constraints: { sets_status: true },
  async run(event, hub) {
    const { reviewChange } = await import('./review.ts');
    return withModelFailure(hub, reviewChange(event, hub));
  },
});
