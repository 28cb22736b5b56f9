import { z } from 'zod';
import { searchRoutes } from './jira-search.ts';
import { type JiraComment, type JiraIssue, JiraSite, refusal, STATUSES } from './jira-site.ts';
import { Rejection, type Routes, startStandIn } from './server.ts';

const ACCOUNT = 'signalbox';
const TOKEN = 'stand-in-jira-token';
const ISSUE_TYPES = ['Task', 'Bug', 'Story', 'Epic', 'Sub-task'] as const;
const WORKFLOW = [
  { id: '11', name: 'Start', from: 'To Do', to: 'In Progress' },
  { id: '21', name: 'Close', from: 'To Do', to: 'Done' },
  { id: '31', name: 'Close', from: 'In Progress', to: 'Done' },
  { id: '41', name: 'Reopen', from: 'Done', to: 'To Do' },
] as const;

const RESOLUTIONS = ["Won't Do", 'Duplicate', 'Done'].map((name, place) => ({ id: String(place + 1), name }));

const LongText = z.string().max(32_767);
const Summary = z.string().regex(/^[^\r\n]{1,255}$/, 'A summary is one line of at most 255 characters.');
const Label = z.string().regex(/^\S{1,255}$/, "A label can't contain spaces.");
const CommentInput = z.object({
  body: LongText.min(1),
  properties: z.array(z.object({ key: z.string().max(255), value: z.looseObject({}) })).optional(),
});
const NewIssue = z.object({
  fields: z.looseObject({
    project: z.object({ key: z.string() }),
    issuetype: z.object({ name: z.enum(ISSUE_TYPES) }),
    summary: Summary,
    description: LongText.nullable().default(null),
    labels: z.array(Label).default([]),
    components: z.array(z.object({ name: z.string() })).default([]),
  }),
});
const IssueEdit = z.object({
  fields: z.strictObject({ summary: Summary, description: LongText }).partial().optional(),
  update: z.object({ labels: z.array(z.object({ add: Label, remove: Label }).partial()) }).optional(),
});
const Transition = z.object({
  transition: z.object({ id: z.string() }),
  fields: z.looseObject({ resolution: z.object({ id: z.string() }).optional() }).default({}),
});

export interface JiraOptions {
  product?: 'cloud' | 'data-center';
  projects?: string[];
  searchLagMs?: number;
  pageSize?: number;
  /** Permissions that `mypermissions` says the account lacks. */
  lacking?: string[];
  /** Fields that the workflow wants before it closes an issue. */
  requiredToClose?: string[];
  /** Fields that the create screen wants, besides the usual ones. */
  requiredToCreate?: string[];
}

function issueRoutes(site: JiraSite, requiredToClose: string[]): Routes {
  const requiredFor = (status: string) => (status === 'Done' ? requiredToClose : []);
  const fieldsFor = (status: string) =>
    Object.fromEntries(
      requiredFor(status).map((name) => [
        name,
        { required: true, allowedValues: name === 'resolution' ? RESOLUTIONS : undefined },
      ]),
    );
  const stepsOf = ({ status }: JiraIssue) => WORKFLOW.filter(({ from }) => from === status);
  return {
    'GET /rest/api/2/issue/:key': ({ param }) => ({ json: site.showIssue(site.issue(param('key'))) }),
    'POST /rest/api/2/issue': ({ json }) => {
      const { project, issuetype, summary, description, labels, components, ...otherFields } =
        NewIssue.parse(json).fields;
      if (!site.projects.includes(project.key)) throw refusal(400, 'valid project is required');
      const names = {
        project: project.key,
        type: issuetype.name,
        components: components.map(({ name }) => name),
      };
      const { id, key } = site.addIssue({
        ...names,
        summary,
        description,
        labels,
        otherFields,
        creator: ACCOUNT,
      });
      return { status: 201, json: { id, key } };
    },
    'PUT /rest/api/2/issue/:key': ({ param, json }) => {
      const { fields, update } = IssueEdit.parse(json);
      const issue = Object.assign(site.issue(param('key')), fields);
      for (const { add, remove } of update?.labels ?? [])
        issue.labels = [
          ...issue.labels.filter((label) => label !== add && label !== remove),
          ...(add ? [add] : []),
        ];
      return { status: 204 };
    },
    'GET /rest/api/2/issue/:key/transitions': ({ param, query }) => {
      const transitions = stepsOf(site.issue(param('key'))).map(({ id, name, to }) => ({
        id,
        name,
        to: { name: to, statusCategory: { key: STATUSES[to] } },
        fields: query.get('expand') === 'transitions.fields' ? fieldsFor(to) : undefined,
      }));
      return { json: { transitions } };
    },
    'POST /rest/api/2/issue/:key/transitions': ({ param, json }) => {
      const issue = site.issue(param('key'));
      const { transition, fields } = Transition.parse(json);
      const step = stepsOf(issue).find(({ id }) => id === transition.id);
      if (!step) throw refusal(400, 'The transition is not valid for this issue.');
      const missing = requiredFor(step.to).find((name) => !(name in fields));
      if (missing) throw refusal(400, `The field ${missing} is required.`);
      if (fields.resolution && !requiredFor(step.to).includes('resolution'))
        throw refusal(
          400,
          "Field 'resolution' cannot be set. It is not on the appropriate screen, or unknown.",
        );
      issue.otherFields.resolution = RESOLUTIONS.find(({ id }) => id === fields.resolution?.id);
      Object.assign(issue, { status: step.to, closed: step.to === 'Done' ? Date.now() : undefined });
      return { status: 204 };
    },
  };
}

function commentRoutes(site: JiraSite, pageSize: number): Routes {
  const show = ({ id, author, body }: JiraComment) => ({ id, author: site.showUser(author), body });
  function ownComment(key: string, id: string): JiraComment {
    const comment = site.issue(key).comments.find((each) => each.id === id);
    if (!comment) throw refusal(404, `Can not find a comment for the id: ${id}.`);
    if (comment.author !== ACCOUNT) throw refusal(400, 'You do not have the permission for this comment.');
    return comment;
  }

  return {
    'GET /rest/api/2/issue/:key/comment': ({ param, query }) => {
      const all = site.issue(param('key')).comments;
      const startAt = Number(query.get('startAt'));
      // Only Cloud is known to expand them.
      const isExpanded = site.isCloud && query.get('expand') === 'properties';
      const comments = all
        .slice(startAt, startAt + pageSize)
        .map((comment) => ({ ...show(comment), ...(isExpanded && { properties: comment.properties }) }));
      return { json: { startAt, maxResults: pageSize, total: all.length, comments } };
    },
    'POST /rest/api/2/issue/:key/comment': ({ param, json }) => {
      const comment = site.addComment(site.issue(param('key')), {
        ...CommentInput.parse(json),
        author: ACCOUNT,
      });
      return { status: 201, json: show(comment) };
    },
    'PUT /rest/api/2/issue/:key/comment/:id': ({ param, json }) => ({
      json: show(Object.assign(ownComment(param('key'), param('id')), CommentInput.parse(json))),
    }),
    'DELETE /rest/api/2/issue/:key/comment/:id': ({ param }) => {
      const { comments } = site.issue(param('key'));
      comments.splice(comments.indexOf(ownComment(param('key'), param('id'))), 1);
      return { status: 204 };
    },
    'GET /rest/api/2/comment/:id/properties/:name': ({ param }) => {
      const comment = site.issues.flatMap(({ comments }) => comments).find(({ id }) => id === param('id'));
      const property = comment?.properties.find(({ key }) => key === param('name'));
      if (!property) throw refusal(404, 'The property does not exist.');
      return { json: property };
    },
  };
}

/** With a bad token, whatever allows anonymous use goes on as nobody, and only a header tells. */
function answerToStranger(path: string): Rejection {
  const { status, json } = path.includes('/search')
    ? { status: 200, json: { issues: [] } }
    : path.endsWith('/myself')
      ? refusal(401, 'You are not authenticated.')
      : refusal(404, 'Issue does not exist or you do not have permission to see it.');
  return new Rejection(status, json, { 'x-seraph-loginreason': 'AUTHENTICATED_FAILED' });
}

/** A stand-in for Jira Cloud or Data Center. `connection` goes into a config as it is; `site` is what it stores. */
export async function startJira(options: JiraOptions = {}) {
  const { product = 'cloud', projects = ['SHOP'], searchLagMs = 1000, pageSize = 20, lacking = [] } = options;
  const site = new JiraSite(product === 'cloud', projects, searchLagMs);
  const user = site.isCloud ? `${ACCOUNT}@example.com` : undefined;
  const authorization = user ? `Basic ${btoa(`${user}:${TOKEN}`)}` : `Bearer ${TOKEN}`;

  const server = await startStandIn({
    guard(request) {
      if (request.headers.authorization !== authorization) throw answerToStranger(request.path);
    },
    routes: {
      ...issueRoutes(site, options.requiredToClose ?? []),
      ...commentRoutes(site, pageSize),
      ...searchRoutes(site, pageSize),
      'GET /rest/api/2/myself': () => ({ json: site.showUser(ACCOUNT) }),
      'GET /rest/api/2/project/:key': ({ param }) => {
        if (!projects.includes(param('key'))) throw refusal(404, 'No project could be found.');
        return {
          json: { key: param('key'), issueTypes: ISSUE_TYPES.map((name, id) => ({ id: String(id), name })) },
        };
      },
      'GET /rest/api/2/issue/createmeta/:key/issuetypes/:id': () => {
        const fields = ['summary', 'reporter', 'priority', ...(options.requiredToCreate ?? [])].map(
          (fieldId) => ({
            fieldId,
            name: fieldId,
            required: true,
            hasDefaultValue: fieldId === 'priority',
          }),
        );
        return { json: { [site.isCloud ? 'fields' : 'values']: fields } };
      },
      'GET /rest/api/2/mypermissions': ({ query }) => {
        const asked = z.string().parse(query.get('permissions')).split(',');
        const answers = asked.map((name) => [name, { havePermission: !lacking.includes(name) }]);
        return { json: { permissions: Object.fromEntries(answers) } };
      },
    },
  });
  return Object.assign(server, { site, connection: { type: 'jira', url: server.url, user, token: TOKEN } });
}
