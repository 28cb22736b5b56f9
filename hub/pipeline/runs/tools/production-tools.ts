import { isAskedFor } from '../../../../schemas/asked-for.ts';
import type { Project } from '../../../../schemas/config/project.ts';
import { ORIGIN } from '../../../../schemas/config/route.ts';
import { environmentIn } from '../../../../schemas/environment.ts';
import { Refused } from '../../../../schemas/errors.ts';
import type { DeploymentEvent, Event } from '../../../../schemas/events.ts';
import type { ToolHandlers, ToolScope } from '../../../../schemas/ports/tools.ts';
import { ofKind, type TraceRecord } from '../../../../schemas/records.ts';
import {
  CODEOWNERS_PATTERNS,
  CODEOWNERS_PLACES,
  type Deployed,
  productionTools,
} from '../../../../schemas/tools/production.ts';
import { repositoryTools } from '../../../../schemas/tools/repository.ts';
import { placeOn } from '../../../policy/access/audience.ts';
import type { Setup } from '../../../policy/setup.ts';
import type { Index } from '../../../store/index/index.ts';
import { refOf } from '../../../store/index/refs.ts';
import type { TraceFilter } from '../../../store/index/traces.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import { fullestEventIn } from '../../../store/journal/run-record.ts';
import type { Keyring } from '../../../store/keys/keyring.ts';
import type { Toolbox } from './toolbox.ts';

interface Parts {
  setup: Setup;
  index: Index;
  journal: Journal;
  keyring: Keyring;
  toolbox: Toolbox;
}

const Verdict = productionTools.past_incidents.output.shape.incidents.element.shape.verdict;

/** The places that would get reports on the event, if it were this project's. */
function audienceOf(setup: Setup, event: Event, project: Project): string[] {
  const routed = setup.routes
    .match({ ...event, project: project.name }, [])
    .routes.flatMap(({ reply }) => reply);
  return [...project.incidentsTo, ...routed.filter((target) => target !== ORIGIN)].map((connection) =>
    placeOn(setup, connection, project),
  );
}

/** Another project's details may go into a report only if its own reports go wherever that one does. */
function mayShow(setup: Setup, other: Project, { event, project }: ToolScope): boolean {
  if (other.name === project?.name) return true;
  if (!project || event.type !== 'incident_analysis') return false;
  const [ours, theirs] = [audienceOf(setup, event, project), audienceOf(setup, event, other)];
  return ours.length > 0 && ours.every((place) => theirs.includes(place));
}

export function productionToolsOf(parts: Parts): ToolHandlers {
  const { index, journal, keyring, toolbox } = parts;
  const projects = () => [...parts.setup.config.projects.values()];

  const namesOf = ({ name }: Project) => parts.setup.names.allOf('projects', name);

  /** The asking project's own comes first. A name that several others use belongs to none. */
  function homeOf(service: string | undefined, own: Project): Project {
    if (service === undefined) return own;
    const refs = [refOf(keyring, 'service', service)];
    const lists = ({ services }: Project) => Object.hasOwn(services, service);
    const deploys = (project: Project) =>
      index.traces.find({ projects: namesOf(project), type: 'deployment', refs, limit: 1 }).length > 0;
    if (lists(own) || deploys(own)) return own;
    const listing = projects().filter(lists);
    const [home, another] = listing.length > 0 ? listing : projects().filter(deploys);
    return home && !another ? home : own;
  }

  async function read(trace: string): Promise<{ event: Event; records: TraceRecord[] }[]> {
    const records = await journal
      .read(trace, ['event', 'dispatch', 'report', 'delivery'])
      .catch((error: unknown) => {
        if (error instanceof Refused) return [];
        throw error;
      });
    const event = fullestEventIn(records);
    return event && !isAskedFor(event) ? [{ event, records }] : [];
  }

  const find = async (project: Project, filter: TraceFilter) =>
    (
      await Promise.all(
        index.traces.find({ ...filter, projects: namesOf(project) }).map(({ trace }) => read(trace)),
      )
    ).flat();

  const refsOf = (wanted: { alertname?: string; service?: string }) =>
    (['alertname', 'service'] as const).flatMap((kind) => {
      const value = wanted[kind];
      return value === undefined ? [] : refOf(keyring, kind, value);
    });

  async function shownDeployment(trace: string, scope: ToolScope) {
    const event = (await read(trace))[0]?.event;
    const project = parts.setup.project(event?.project);
    if (event?.type !== 'deployment' || !project || !mayShow(parts.setup, project, scope))
      throw new Refused(`${trace} is no deployment that this run may see`);
    return { project, commit: event.refs.commit };
  }

  async function askRepository<Tool extends 'git_log' | 'list_dir' | 'read_file'>(
    tool: Tool,
    args: object,
    scope: ToolScope,
  ) {
    const { output } = repositoryTools[tool];
    return output.parse(await toolbox.call(tool, args, scope)) as ReturnType<
      (typeof repositoryTools)[Tool]['output']['parse']
    >;
  }

  // Events of no project come from anyone, and have nothing to do with each other.
  return {
    async services(_, scope) {
      const { project } = scope;
      if (!project) return { services: [] };
      const names = new Set(Object.keys(project.services));
      const services = [];
      for (const name of names) {
        const home = homeOf(name, project);
        const settings = Object.hasOwn(home.services, name) ? home.services[name] : undefined;
        for (const next of settings?.dependsOn ?? []) names.add(next);
        services.push({
          name,
          depends_on: settings?.dependsOn ?? [],
          paths: mayShow(parts.setup, home, scope) ? (settings?.paths ?? []) : [],
          ...(home === project ? { alert_labels: settings?.alertLabels } : { project: home.name }),
        });
      }
      return { services };
    },

    async deployments({ service, limit }, scope) {
      if (!scope.project) return { deployments: [] };
      const home = homeOf(service, scope.project);
      const isShown = mayShow(parts.setup, home, scope);
      const describe = ({
        timestamp,
        refs,
        environment,
        production,
        trace_id,
        version,
      }: DeploymentEvent): Deployed => ({
        time: timestamp,
        service: refs.service,
        environment,
        production,
        project: home === scope.project ? undefined : home.name,
        ...(isShown ? { trace_id, version, commit: refs.commit } : { withheld: true }),
      });
      const found = await find(home, { type: 'deployment', refs: refsOf({ service }), limit });
      const deployments = found.flatMap(({ event }) => (event.type === 'deployment' ? describe(event) : []));
      return { deployments: deployments.sort((a, b) => Date.parse(b.time) - Date.parse(a.time)) };
    },

    async release({ deployment, previous, limit }, scope) {
      const { project, commit: rev } = await shownDeployment(deployment, scope);
      const after = previous && (await shownDeployment(previous, scope)).commit;
      if (!rev) return { commits: [] };
      return askRepository('git_log', { rev, after, limit: after ? limit : 1 }, { ...scope, project });
    },

    async code_owners({ service }, scope) {
      const project = scope.project && homeOf(service, scope.project);
      if (!project?.repo || !mayShow(parts.setup, project, scope)) return {};
      const there = { ...scope, project };
      const { paths } = await askRepository(
        'list_dir',
        { rev: 'HEAD', recursive: true, globs: CODEOWNERS_PLACES },
        there,
      );
      const path = CODEOWNERS_PLACES.find((place) => paths.includes(place));
      if (!path) return {};
      const { text } = await askRepository('read_file', { rev: 'HEAD', path }, there);
      const forge = parts.setup.connections.get(project.repo.forge ?? '');
      return { text, patterns: CODEOWNERS_PATTERNS[path] ?? forge?.ownerPatterns };
    },

    async red_builds({ commits }, { project }) {
      if (!project || commits.length === 0) return { builds: [] };
      const anyRef = commits.map((commit) => refOf(keyring, 'commit', commit));
      const found = await find(project, { type: 'test_result', status: 'failed', anyRef, limit: 20 });
      return {
        builds: found.flatMap(({ event: { from_fork, refs } }) =>
          refs.commit && refs.build && !from_fork ? { commit: refs.commit, ...refs.build } : [],
        ),
      };
    },

    async past_incidents({ limit, ...wanted }, { project, event: own }) {
      if (!project) return { incidents: [] };
      const found = await find(project, { type: 'incident_analysis', refs: refsOf(wanted), limit });
      const incidents = found.flatMap(({ event, records }) => {
        if (event.type !== 'incident_analysis' || event.trace_id === own.trace_id) return [];
        const starts = event.alerts.flatMap(
          ({ status, starts_at }) => (status === event.status && starts_at) || [],
        );
        const report = ofKind(records, 'report').find(({ agent }) => agent === 'incident')?.report;
        return {
          environment: environmentIn(event.labels),
          fired_at: starts.sort()[0] ?? event.timestamp,
          resolved_at: event.status === 'resolved' ? event.timestamp : undefined,
          verdict: Verdict.safeParse(report?.verdict).data,
          suspect: report?.suspects[0]?.commit,
          url: ofKind(records, 'delivery').find(({ url }) => url)?.url,
        };
      });
      return { incidents };
    },
  };
}
