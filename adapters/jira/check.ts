import { z } from 'zod';
import type { Project } from '../../schemas/config/project.ts';
import { messageOf, NotFound, Refused } from '../../schemas/errors.ts';
import type { Check } from '../../schemas/ports/adapter.ts';
import { type JiraApi, unless } from './api.ts';
import { idOf } from './issue.ts';
import { jiraProjectsOf } from './missed.ts';
import type { TicketSettings } from './settings.ts';

const FOR_COMMENTS = ['BROWSE_PROJECTS', 'ADD_COMMENTS', 'EDIT_OWN_COMMENTS', 'DELETE_OWN_COMMENTS'];
const FOR_TICKETS = ['CREATE_ISSUES', 'EDIT_ISSUES', 'TRANSITION_ISSUES'];

const JiraProject = z.object({
  issueTypes: z.array(z.object({ id: z.string().optional(), name: z.string() })).default([]),
});
const Permissions = z.object({
  permissions: z.record(z.string(), z.object({ havePermission: z.boolean() })),
});

const ScreenFields = z
  .array(
    z.object({
      fieldId: z.string(),
      name: z.string(),
      required: z.boolean(),
      hasDefaultValue: z.boolean().optional(),
    }),
  )
  .default([]);
/** Cloud and Data Center name the list differently. */
const CreateScreen = z.object({ fields: ScreenFields, values: ScreenFields });

/** What every ticket has, from us or from Jira. */
const ALWAYS_SET = ['project', 'issuetype', 'summary', 'description', 'labels', 'reporter'];

interface Ticket {
  issueType: string;
  /** The ids of the further fields that it gets. */
  fields: string[];
}

const checked = (subject: string, finding: Promise<string>): Promise<Check> =>
  finding.then(
    (detail) => ({ subject, ok: true, detail }),
    (error: unknown) => ({ subject, ok: false, detail: messageOf(error) }),
  );

async function login(api: JiraApi): Promise<string> {
  const me = await api.me().catch((error: unknown) => {
    throw new Refused(
      `${messageOf(error)}. Check url and token. Cloud needs the account's e-mail address as user; a personal access token of Data Center needs no user. A token with scopes works only with the url https://api.atlassian.com/ex/jira/CLOUD_ID.`,
    );
  });
  return `logged in as ${me.displayName ?? idOf(me)}`;
}

/** Jira refuses a ticket that lacks a required field, which would otherwise first show during an incident. */
async function requireFields({ http }: JiraApi, key: string, typeId: string, ticket: Ticket): Promise<void> {
  const path = `rest/api/2/issue/createmeta/${encodeURIComponent(key)}/issuetypes/${encodeURIComponent(typeId)}`;
  // Data Center before 8.4 cannot be asked.
  const screen = await http.json(CreateScreen, { path, query: { maxResults: 200 } }).catch(unless(NotFound));
  const given = [...ALWAYS_SET, ...ticket.fields];
  const lacking = [...(screen?.fields ?? []), ...(screen?.values ?? [])]
    .filter(
      ({ fieldId, required, hasDefaultValue }) => required && !hasDefaultValue && !given.includes(fieldId),
    )
    .map(({ fieldId, name }) => `${fieldId} (${name})`);
  if (lacking.length > 0)
    throw new Refused(`a new ${ticket.issueType} needs ${lacking.join(', ')}; set that in tickets.fields`);
}

/** `ticket` is set if tickets are opened in the project. */
async function access(api: JiraApi, key: string, ticket: Ticket | undefined): Promise<string> {
  const { http } = api;
  const issueType = ticket?.issueType;
  const project = await http
    .json(JiraProject, { path: `rest/api/2/project/${encodeURIComponent(key)}` })
    .catch(unless(NotFound));
  if (!project) throw new Refused('it does not exist, or the account lacks the Browse Projects permission');

  const needed = issueType ? [...FOR_COMMENTS, ...FOR_TICKETS] : FOR_COMMENTS;
  const query = { projectKey: key, permissions: needed.join() };
  const { permissions } = await http.json(Permissions, { path: 'rest/api/2/mypermissions', query });
  const lacking = needed.filter((name) => !permissions[name]?.havePermission);
  if (lacking.length > 0)
    throw new Refused(`grant the account ${lacking.join(', ')} in the project's permission scheme`);

  const types = project.issueTypes.map(({ name }) => name);
  if (issueType && !types.includes(issueType))
    throw new Refused(
      `it has no issue type "${issueType}"; set tickets.issueType to one of ${types.join(', ')}`,
    );
  const typeId = project.issueTypes.find(({ name }) => name === issueType)?.id;
  if (ticket && typeId) await requireFields(api, key, typeId, ticket);
  return issueType ? 'may comment and open tickets' : 'may comment';
}

export async function checkJira(
  api: JiraApi,
  settings: TicketSettings,
  connection: string,
  projects: Project[],
): Promise<Check[]> {
  const account = await checked('Jira account', login(api));
  if (!account.ok) return [account];

  const senders = projects.filter(({ incidentsTo }) => incidentsTo.includes(connection));
  const fallback = settings.project ? [settings.project.toUpperCase()] : [];
  const withTickets = [...jiraProjectsOf(senders), ...fallback];
  const checks = [account];
  for (const key of new Set([...jiraProjectsOf(projects), ...fallback])) {
    const own = senders.filter(({ jiraProject = settings.project }) => jiraProject?.toUpperCase() === key);
    const hasComponent = own.length > 0 && own.every(({ jiraComponents }) => jiraComponents?.length);
    const fields = [...Object.keys(settings.fields), ...(hasComponent ? ['components'] : [])];
    const ticket = withTickets.includes(key) ? { issueType: settings.issueType, fields } : undefined;
    checks.push(await checked(`Jira project ${key}`, access(api, key, ticket)));
  }
  for (const { name, jiraProject = settings.project } of senders) {
    const detail = "set its jiraProject, or the connection's tickets.project";
    if (!jiraProject) checks.push({ subject: `Tickets of ${name}`, ok: false, detail });
  }
  return checks;
}
