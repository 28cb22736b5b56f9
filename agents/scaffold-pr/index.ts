import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import { orRefusal } from '../kit/refusal.ts';
import scaffold from '../scaffold/index.ts';

/** An agent of its own, so that `scaffold` never holds a tool that writes, and its comment never waits for a person. */
export default defineAgent({
  name: 'scaffold-pr',
  version: VERSION,
  description: "Asks to open an issue's skeleton, as scaffold writes it, as a draft pull request",
  handles: ['issue_created'],
  needs: [
    ...(scaffold.needs ?? []).filter((tool): boolean => tool !== 'model'),
    'git_status',
    'propose_change',
  ],
  constraints: { on_request: true },
  async run(event, hub) {
    const { key } = event.issue;
    const unopened = (reason: string) => ({
      title: `${key}: no pull request was opened`,
      verdict: 'not_opened',
      summary: `Reason: ${reason}.`,
    });

    const report = await scaffold.run(event, hub);
    if (report.silent) return report;
    const patch = report.suggestions?.find(({ type }) => type === 'diff_patch')?.content;
    if (!patch) return unopened('there is no skeleton for this issue');
    const status = await orRefusal(hub.call('git_status', { patch }));
    if ('refused' in status) return unopened(status.refused);

    const change = {
      rev: status.commit,
      title: `${key} Add a skeleton with pending tests`,
      draft: true,
      patch,
    };
    const pull = await orRefusal(hub.call('propose_change', change));
    if ('refused' in pull) return unopened(pull.refused);
    return {
      title: `${key}: the skeleton is in draft pull request ${pull.number}`,
      verdict: 'proposed',
      evidence: [{ title: `Pushed to \`${pull.branch}\``, origin: 'repository', url: pull.url }],
    };
  },
});
