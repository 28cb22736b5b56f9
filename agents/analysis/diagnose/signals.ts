import { mostOf } from '../ranking.ts';
import { Calls } from './calls.ts';
import { INNER, OUTER } from './metric-kinds.ts';
import { among, type Observed, observe, strengthOf } from './observe.ts';
import { CLEAR } from './shift.ts';
import { slowLinks } from './slow-links.ts';
import type { Snapshot } from './snapshot.ts';

/** Every service of a snapshot, with the signals that the ranking weighs. None of them reads a service's name. */
export function findCandidates(snapshot: Snapshot) {
  const { alert } = snapshot;
  const calls = new Calls(snapshot.calls ?? []);
  const observed = observe(snapshot, calls);
  const reached = calls.reachedFrom(alert.service);
  const growthOf = ({ outer }: Observed) =>
    outer && outer.strength >= CLEAR
      ? Math.log1p(Math.min(100, Math.abs(outer.after - outer.before) / Math.abs(outer.before)))
      : 0;
  const slowLinkTo = slowLinks(observed, calls);
  const mostGrowth = mostOf(observed.values(), growthOf) || 1;

  return [...observed.values()].map((each) => {
    const { service, shifts, excuse, likeness } = each;
    const [inner, outer] = [strengthOf(each.inner), strengthOf(each.outer)];
    const isApart = calls.calleesOf(alert.service).length > 0 && !reached.has(service);
    const callersWait = mostOf(calls.callersOf(service), (caller) =>
      strengthOf(among(observed.get(caller)?.shifts ?? [], ['waiting', ...OUTER])),
    );
    const signals = {
      anyShift: strengthOf(among(shifts, [...INNER, ...OUTER, 'other'])),
      inner,
      cpuAndMemory: Math.min(strengthOf(among(shifts, ['cpu'])), strengthOf(among(shifts, ['memory']))),
      outer,
      innerAndOuter: Math.min(inner, outer),
      // Trouble thins out on its way to the callers. That has to do where nobody knows who calls whom.
      growth: calls.knows(service) ? 0 : (growthOf(each) / mostGrowth) ** 2 * Math.min(1, outer),
      waits: Math.min(outer, strengthOf(among(shifts, ['waiting']))),
      followsAlert: likeness ** 2,
      excused: (excuse?.share ?? 0) * Math.min(1, outer),
      callersSuffer: Math.min(callersWait, Math.max(inner, outer)),
      slowLink: slowLinkTo(service),
      starved:
        slowLinkTo(service) *
        strengthOf(
          among(
            shifts.filter(({ before, after }) => after < before),
            ['traffic', 'other'],
          ),
        ),
      apart: Number(isApart),
      alerting: Number(service === alert.service),
    };
    return { ...each, calledBy: calls.callersOf(service), signals };
  });
}

export type Candidate = ReturnType<typeof findCandidates>[number];
