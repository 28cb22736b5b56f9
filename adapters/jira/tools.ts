import type { Project } from '../../schemas/config/project.ts';
import { NotFound, Refused } from '../../schemas/errors.ts';
import type { ToolHandlers } from '../../schemas/ports/tools.ts';
import type { Ticket } from '../../schemas/tools/tickets.ts';
import { type JiraApi, quoted } from './api.ts';
import { contentOf, type Issue, isRestricted } from './issue.ts';
import { issueScore } from './projects.ts';

const MOST_WORDS = 20;
/** Hits that the run may not see are passed over, up to this many in all. */
const MOST_HITS = 200;

function isShownTo(project: Project | undefined, issue: Issue): boolean {
  const content = contentOf(issue);
  return !content.restricted && project !== undefined && issueScore(project, content) > 0;
}

/** Only words reach the query, in lower case, since the text of `~` is a second language with operators of its own. */
const wordsOf = (text: string) =>
  (text.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).slice(0, MOST_WORDS);

export function ticketTools(api: JiraApi): ToolHandlers {
  const ticketOf = (issue: Issue): Ticket => ({
    ...contentOf(issue),
    status: issue.fields.status?.name,
    created: issue.fields.created,
    url: api.urlOf(issue.key),
  });

  return {
    async read_issue({ key }, { event, project, signal }) {
      const issue = await api.issue(key, signal);
      // An issue that was moved answers to its old key, so it is the answer that is judged.
      const isOwn = event.type === 'issue_created' && issue?.key === event.issue.key;
      // The hub keeps a report inside its issue only if the event says that the issue is restricted.
      const isOwnAndGuarded = isOwn && (event.issue.restricted || !isRestricted(issue.fields));
      if (issue && (isOwnAndGuarded || isShownTo(project, issue))) return ticketOf(issue);
      throw new NotFound(`${key} does not exist, is not in this project, or has a security level`);
    },

    async search_issues({ text, limit }, { project, signal }) {
      if (!project?.jiraProject) throw new Refused("the event's project has no jiraProject");
      const words = wordsOf(text);
      if (words.length === 0) return { issues: [] };
      const jql = `project = ${quoted(project.jiraProject)} AND text ~ ${quoted(words.join(' '))} ORDER BY created DESC`;

      const issues: Ticket[] = [];
      for await (const issue of api.search(jql, MOST_HITS, signal)) {
        if (isShownTo(project, issue) && issues.push(ticketOf(issue)) === limit) break;
      }
      return { issues };
    },
  };
}
