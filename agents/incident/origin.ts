import type { ServiceFinding } from '../../schemas/workings.ts';
import { Calls } from '../analysis/diagnose/calls.ts';
import { weigh } from '../analysis/diagnose/index.ts';
import { OUTER } from '../analysis/diagnose/metric-kinds.ts';
import { CLEAR, movementOf, type Shift, strongest } from '../analysis/diagnose/shift.ts';
import { type Candidate, findCandidates } from '../analysis/diagnose/signals.ts';
import { findOnset, inMilliseconds, type Onset } from './onset.ts';
import { weighResources } from './rivals/load.ts';
import { notSeen, type Rival, ruledOut } from './rivals/rival.ts';
import { describeServices } from './services.ts';
import { ALERT_METRIC, type Survey } from './survey/survey.ts';

/** A service in which the trouble may have begun. */
export interface Origin {
  service?: string;
  /** Of a service other than the alerting one: what shows its trouble, such as "latency rises from 0.1 to 2". */
  trouble?: string;
  /** The calls that lead to it, from the alerting service on. Empty if none are known. */
  path: string[];
  onset?: Onset;
}

export interface Trail {
  origin: Origin;
  dependency: Rival;
  /**
   * The next to look at: a dependency whose trouble accounts for only part of the alert's or, with no path, a
   * service that ranks above the alerting one though nothing says that they are connected.
   */
  next?: Origin;
  /** Dependencies of the origin that have no metrics, so that only their releases can speak. */
  unmeasured: string[];
  /** The alerting service, all that it depends on, and `next`. */
  followed: ServiceFinding[];
}

/** A callee whose latency grew by less than this share of its caller's does not account for it. */
const ACCOUNTS = 0.1;
/** From this share on, it is the whole story. */
const MOSTLY = 0.6;
const LEAST_ERRORS = 0.005;

const change = ({ before, after }: Shift) => after - before;

/** A clear shift that is large enough to have caused the alerting service's. */
function symptomOf(candidate: Candidate, alerting: Candidate | undefined): Shift | undefined {
  return strongest(
    candidate.shifts.filter((shift) => {
      const own = alerting?.shifts.find(({ metric }) => metric === shift.metric);
      if (shift.strength < CLEAR) return false;
      if (shift.metric === ALERT_METRIC) return own !== undefined && change(shift) / change(own) >= ACCOUNTS;
      if (shift.kind === 'errors') return change(shift) >= LEAST_ERRORS;
      if (shift.kind !== 'latency') return OUTER.includes(shift.kind);
      return !own || change(shift) >= ACCOUNTS * Math.max(change(own), own.before);
    }),
  );
}

/** Whether a dependency shows most of each thing that has got worse in the alerting service. */
function accountsFor(dependency: Candidate | undefined, alerting: Candidate | undefined): boolean {
  return (alerting?.shifts ?? [])
    .filter(({ metric, strength }) => ['latency', 'errors'].includes(metric) && strength >= CLEAR)
    .every((own) =>
      dependency?.shifts.some((each) => each.metric === own.metric && change(each) >= MOSTLY * change(own)),
    );
}

function pathTo(service: string, reached: Map<string, string | undefined>): string[] {
  const caller = reached.get(service);
  return caller === undefined ? [service] : [...pathTo(caller, reached), service];
}

/** Follows the trouble from the alerting service down its calls, with the ranking that `signalbox diagnose` has. */
export function followTrouble(survey: Survey, alerting: Origin, firedAt: number): Trail {
  const { snapshot, period } = survey;
  const here = snapshot.alert.service;
  const calls = new Calls(snapshot.calls ?? []);
  const reached = calls.reachedFrom(here);
  const candidates = new Map(findCandidates(snapshot).map((each) => [each.service, each]));
  const diagnosis = weigh([...candidates.values()]);
  const ranking = diagnosis.services.map(({ service }) => service);
  const onsetOf = (shift: Shift | undefined) =>
    shift && shift.strength >= CLEAR
      ? findOnset(inMilliseconds(shift.points), period.start, period.step, firedAt)
      : undefined;
  // An alert with no expression still has its service's latency and errors to tell the time by.
  const start = { ...alerting, onset: alerting.onset ?? onsetOf(candidates.get(here)?.outer) };

  function troubled(service: string): Origin | undefined {
    const candidate = candidates.get(service);
    if (!candidate || service === here) return undefined;
    const symptom = symptomOf(candidate, candidates.get(here));
    // A service that is dead may show no errors of its own.
    const death = weighResources(survey, service).find(({ name, cause }) => name === 'restarts' && cause);
    const trouble = symptom ? `${symptom.metric} ${movementOf(symptom)}` : death?.cause;
    const own = onsetOf(symptom);
    // Rates lag behind what they measure, and the cause cannot have begun after its effect.
    const onset = own && own.at < (start.onset?.at ?? firedAt) ? own : (start.onset ?? own);
    return trouble
      ? { service, trouble, onset, path: reached.has(service) ? pathTo(service, reached) : [] }
      : undefined;
  }
  function firstTroubled(services: string[]): Origin | undefined {
    for (const service of services) {
      const origin = troubled(service);
      if (origin) return origin;
    }
    return undefined;
  }

  let origin = firstTroubled(ranking.filter((service) => reached.has(service))) ?? start;
  // The ranking may stop at a caller that is strained by its waiting.
  for (const passed = new Set<string>(); origin.service && !passed.has(origin.service); ) {
    passed.add(origin.service);
    const { excuse } = candidates.get(origin.service) ?? {};
    if (excuse && excuse.share >= 0.5 && !passed.has(excuse.callee))
      origin = troubled(excuse.callee) ?? origin;
  }

  const isPartial =
    origin !== start && !accountsFor(candidates.get(origin.service ?? ''), candidates.get(here));
  const first = isPartial ? start : origin;
  const callees = calls.calleesOf(first.service ?? here);
  const isMeasured = (service: string) =>
    candidates
      .get(service)
      ?.shifts.some(({ metric }) => ['latency', 'errors', ALERT_METRIC].includes(metric));
  const above = calls.knows(here) ? [] : ranking.slice(0, ranking.indexOf(here));
  const next = isPartial ? origin : firstTroubled(above);
  const looked = new Map(reached);
  if (next?.service && !looked.has(next.service)) looked.set(next.service, undefined);
  return {
    origin: first,
    next,
    followed: describeServices([...looked], candidates, diagnosis),
    dependency: isPartial
      ? {
          name: 'dependency',
          state: 'unlikely',
          evidence: `in ${origin.service}, ${origin.trouble}, which is only part of it`,
        }
      : calmness(callees.filter((service) => isMeasured(service) && !troubled(service))),
    unmeasured: callees.filter((service) => !isMeasured(service)),
  };
}

function calmness(calm: string[]): Rival {
  if (calm.length === 0) return notSeen('dependency');
  const names = calm.length > 4 ? `${calm.length} services that it calls` : calm.join(', ');
  return ruledOut('dependency', `no rise in latency or errors to match in ${names}`);
}

export function dependencyRival({ service, trouble, path }: Origin, { dependency }: Trail): Rival {
  if (!trouble) return dependency;
  if (path.length === 0) return notSeen('dependency');
  return { name: 'dependency', state: 'found', evidence: `${path.join(' → ')}; in ${service}, ${trouble}` };
}
