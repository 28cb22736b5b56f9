import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import type { Analysis } from './analysis.ts';
import type { Ask } from './ask.ts';
import { type Conclusion, conclude, doubted } from './conclusion.ts';
import type { Incident, Services } from './incident.ts';
import { type Observation, observe } from './observe.ts';
import { dependencyRival, followTrouble, type Origin, type Trail } from './origin.ts';
import { readOwners } from './owners.ts';
import { readPrecedents } from './precedents.ts';
import { type Releases, weighReleases } from './releases.ts';
import { resourceOf } from './rivals/alert.ts';
import { weighResources, weighTraffic } from './rivals/load.ts';
import { weighPlaces } from './rivals/places.ts';
import { notSeen, type Rival } from './rivals/rival.ts';

const State = Annotation.Root({
  ask: Annotation<Ask>,
  services: Annotation<Services>,
  now: Annotation<number>,
  incident: Annotation<Incident>,
  metric: Annotation<Observation['metric']>,
  survey: Annotation<Observation['survey']>,
  trail: Annotation<Trail>,
  /** The service whose explanations are being weighed. */
  origin: Annotation<Origin>,
  releases: Annotation<Releases>,
  ofLoad: Annotation<Rival[]>,
  ofPlaces: Annotation<Rival[]>,
  conclusion: Annotation<Conclusion | undefined>,
  alternatives: Annotation<Conclusion[]>,
  analysis: Annotation<Analysis>,
});
type State = typeof State.State;

const isExplained = (conclusion?: Conclusion) => Boolean(conclusion?.suspect ?? conclusion?.rival);

function follow({ incident, metric, survey, services }: State) {
  const start = { service: incident.service, path: [], onset: metric?.onset };
  const ownResource = resourceOf(incident, metric);
  const dependencies = services.find(({ name }) => name === incident.service)?.depends_on ?? [];
  const trail: Trail =
    survey && !ownResource
      ? followTrouble(survey, start, incident.firedAt)
      : {
          origin: start,
          dependency: notSeen('dependency'),
          unmeasured: ownResource ? [] : dependencies,
          followed: [],
        };
  return { trail, origin: trail.origin };
}

async function release(state: State) {
  const { origin, trail, ask } = state;
  return {
    releases: await weighReleases(origin, origin === trail.origin ? trail.unmeasured : [], state, ask),
  };
}

function load({ incident, metric, survey, origin }: State) {
  const own = resourceOf(incident, metric) ?? [];
  if (!survey)
    return { ofLoad: [own, (['traffic', 'CPU', 'memory', 'disk', 'restarts'] as const).map(notSeen)].flat() };
  const service = origin.service ?? survey.snapshot.alert.service;
  // A surge that comes in at the front is the cause, wherever it first hurts.
  const traffic = [survey.snapshot.alert.service, service].map((each) => weighTraffic(survey, each));
  return { ofLoad: [own, traffic, weighResources(survey, service)].flat() };
}

async function places({ incident, survey, origin, ask }: State) {
  if (!survey) return { ofPlaces: [notSeen('one instance'), notSeen('node')] };
  const alerting = origin.trouble ? [] : incident.alerts.map(({ labels }) => ({ labels, points: [] }));
  return {
    ofPlaces: await weighPlaces(survey, origin.service ?? survey.snapshot.alert.service, alerting, ask),
  };
}

/** Of several findings on one explanation, the most telling stands. */
function distinct(rivals: Rival[]): Rival[] {
  const telling = (['found', 'unlikely', 'ruled out', 'not seen'] as const).flatMap((state) =>
    rivals.filter((each) => each.state === state),
  );
  return telling.filter(({ name }, index) => telling.findIndex((each) => each.name === name) === index);
}

function compare({ origin, trail, releases, ofLoad, ofPlaces, conclusion: first }: State) {
  const rivals = distinct([dependencyRival(origin, trail), ...ofLoad, ...ofPlaces]);
  const conclusion = conclude({ origin, releases, rivals });
  if (!first) return { conclusion: trail.next ? doubted(conclusion) : conclusion, alternatives: [] };
  const isConnected = origin.path.length > 0;
  const second = isConnected ? conclusion : doubted(conclusion);
  return isExplained(second) || (isConnected && !first.suspect)
    ? { conclusion: second, alternatives: [first] }
    : { conclusion: first, alternatives: [second] };
}

/** Unless the alerting service's own metrics explain it, another service in trouble is worth the same questions. */
function whereNext({ conclusion, trail: { next }, origin }: State) {
  if (!next || origin === next) return 'complete';
  return (next.path.length > 0 ? conclusion?.rival : isExplained(conclusion)) ? 'complete' : 'turn';
}

async function complete({ incident, metric, survey, services, trail, conclusion, alternatives, ask }: State) {
  if (!conclusion) throw new Error('nothing was concluded');
  const { alert, service, environment, firedAt } = incident;
  const deployment = conclusion.suspect?.change.deployment;
  const [owners, precedents, earlierAlerts] = await Promise.all([
    readOwners(incident, conclusion, services, ask),
    alert.labels.alertname
      ? readPrecedents({ alertname: alert.labels.alertname, service }, { environment, before: firedAt }, ask)
      : [],
    deployment
      ? readPrecedents(
          { service: deployment.service ?? service },
          { environment, before: deployment.time },
          ask,
        )
      : [],
  ]);
  const incomplete = survey?.incomplete ?? [];
  const bystander = trail.next?.path.length === 0 ? trail.next : undefined;
  return {
    analysis: {
      ...conclusion,
      incident,
      metric,
      followed: trail.followed,
      alternatives,
      bystander,
      incomplete,
      owners,
      precedents,
      earlierAlerts,
    },
  };
}

const EXPLANATIONS = ['release', 'load', 'places'] as const;

const graph = new StateGraph(State)
  .addNode({
    observe: (state: State) => observe(state, state.ask),
    follow,
    release,
    load,
    places,
    compare,
    turn: ({ trail }: State) => ({ origin: trail.next }),
    complete,
  })
  .addEdge(START, 'observe')
  .addEdge('observe', 'follow')
  .addConditionalEdges('follow', () => [...EXPLANATIONS])
  .addEdge([...EXPLANATIONS], 'compare')
  .addConditionalEdges('compare', whereNext)
  .addConditionalEdges('turn', () => [...EXPLANATIONS])
  .addEdge('complete', END)
  .compile();

export async function analyse(
  input: Pick<State, 'incident' | 'services' | 'now' | 'ask'>,
): Promise<Analysis> {
  return (await graph.invoke(input)).analysis;
}
