// Says what was last merged when an alert fires. Try it:
//   signalbox agent try prometheus examples/alert.json --module examples/agents/on-the-kit.mjs --repo .
import { defineAgent, unlessRefused } from 'signalbox/agent';

export default defineAgent({
  name: 'last-changes',
  description: 'Lists the newest commits beside an alert',
  handles: ['incident_analysis'],
  needs: ['git_log'],
  async run(event, hub) {
    if (event.status === 'resolved') return { title: `Resolved: ${event.title}`, all_clear: true };

    // An alert of no project has no repository, and the report can do without.
    const history = await unlessRefused(hub.call('git_log', { limit: 3 }));
    if (!history) hub.log.info('The alert has no repository');
    const items = history?.commits.map(({ subject, author }) => `${subject} (${author})`);
    return {
      title: `Seen: ${event.title}`,
      evidence: items ? [{ title: 'Newest commits', origin: 'repository', items }] : [],
    };
  },
});
