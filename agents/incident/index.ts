import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';

export default defineAgent({
  name: 'incident',
  version: VERSION,
  description:
    'Finds the service in which an alert’s trouble began, and weighs its release against other causes.',
  handles: ['incident_analysis'],
  needs: [
    'services',
    'deployments',
    'release',
    'red_builds',
    'past_incidents',
    'code_owners',
    'clock',
    'query_metrics',
    'alert_rules',
    'git_log',
    'read_file',
    'git_diff',
    'model',
  ],
  async run(event, hub) {
    const { analyseIncident } = await import('./notification.ts');
    return withModelFailure(hub, analyseIncident(event, hub));
  },
});
