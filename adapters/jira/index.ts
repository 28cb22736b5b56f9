import { defineAdapter } from '../../schemas/ports/adapter.ts';
import { JiraApi } from './api.ts';
import { checkJira } from './check.ts';
import { issueComments } from './comments.ts';
import { missedIssues } from './missed.ts';
import { jiraProjects } from './projects.ts';
import { JiraSettings } from './settings.ts';
import { Tickets } from './tickets.ts';
import { ticketTools } from './tools.ts';
import { jiraReceiver } from './webhook.ts';

export default defineAdapter({
  settings: JiraSettings,
  projects: jiraProjects,

  connect(settings, { name }) {
    const { url, token, settleTime, tickets } = settings;
    const receiver = jiraReceiver(settings.siteUrl ?? url);
    if (!url || !token) return { receiver };

    const api = new JiraApi({ ...settings, url, token });
    return {
      receiver,
      tools: ticketTools(api),
      comments: { issue: issueComments(api, settleTime), topic: new Tickets(api, tickets, settleTime) },
      missed: (since, projects, signal) => missedIssues(api, since, projects, signal),
      check: (projects) => checkJira(api, tickets, name, projects),
    };
  },
});
