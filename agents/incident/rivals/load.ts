import { CLEAR, movementOf, shiftOf } from '../../analysis/diagnose/shift.ts';
import { figure } from '../../analysis/diagnose/statistics.ts';
import { type Signal, type Survey, seriesIn } from '../survey/survey.ts';
import {
  found,
  isDiskFull,
  isFull,
  levelsOf,
  notSeen,
  percent,
  type Rival,
  ruledOut,
  shares,
} from './rival.ts';

const SURGE = 1.8;
const THROTTLED = 0.25;
/** With no limit to go by: this many times the usual use, and for CPU most of a core. */
const [GROWTH, BUSY_CORES] = [2, 0.8];

export function weighTraffic(survey: Survey, service: string): Rival {
  const series = seriesIn(survey, service, 'requests');
  const levels = levelsOf(series?.points, survey.since);
  if (!series || !levels) return notSeen('traffic');
  const { before, after } = levels;
  const isClear = (shiftOf(series, survey.since)?.strength ?? 0) >= CLEAR / 2 || after >= 2 * SURGE * before;
  const evidence = `${service} gets ${figure(after)} requests a second, from ${figure(before)}`;
  if (!isClear || before === 0 || after < SURGE * before) return ruledOut('traffic', evidence);
  return found(
    'traffic',
    `traffic to ${service} rose ${(after / before).toFixed(1).replace('.0', '')}-fold`,
    evidence,
  );
}

/** What the service uses up, and whether it keeps running. */
export function weighResources(survey: Survey, service: string): Rival[] {
  const levels = (signal: Signal) => levelsOf(seriesIn(survey, service, signal)?.points, survey.since);
  const growth = (signal: Signal) => {
    const each = levels(signal);
    return each ? Math.round(each.after - each.before) : 0;
  };

  function cpu(): Rival {
    const [throttling, share, cores] = [levels('throttling'), levels('cpu share'), levels('cpu')];
    const short = `${service} is short of CPU`;
    if (throttling && throttling.after >= Math.max(THROTTLED, GROWTH * throttling.before))
      return found(
        'CPU',
        `${service}'s CPU is throttled`,
        `throttled in ${percent(throttling.after)} of periods, from ${percent(throttling.before)}`,
      );
    if (share)
      return isFull(share)
        ? found('CPU', short, `at ${shares(share)}`)
        : ruledOut('CPU', `at ${shares(share)}`);
    if (!cores)
      return throttling
        ? ruledOut('CPU', `throttled in ${percent(throttling.after)} of periods`)
        : notSeen('CPU');
    const evidence = `${figure(cores.after)} cores, from ${figure(cores.before)}`;
    return cores.after >= Math.max(BUSY_CORES, GROWTH * cores.before)
      ? found('CPU', short, evidence)
      : ruledOut('CPU', evidence);
  }

  function memory(): Rival {
    const [share, bytes] = [levels('memory share'), levels('memory')];
    const wasKilled = survey.found.killed?.some(
      (each) =>
        each.service === service && each.points.some(([time, value]) => time >= survey.since && value > 0),
    );
    if (growth('memory kills') > 0 || (wasKilled && growth('restarts') > 0))
      return found('memory', `${service} is killed for memory`, 'its containers end with OOMKilled');
    if (share)
      return isFull(share)
        ? found('memory', `${service} is running out of memory`, `at ${shares(share)}`)
        : ruledOut('memory', `at ${shares(share)}`);
    if (!bytes) return notSeen('memory');
    const evidence = `${figure(bytes.after / 2 ** 20)} MiB, from ${figure(bytes.before / 2 ** 20)}`;
    return bytes.after > GROWTH * bytes.before
      ? found(
          'memory',
          `${service}'s memory ${movementOf({ before: bytes.before / 2 ** 20, after: bytes.after / 2 ** 20 })} MiB`,
          evidence,
        )
      : ruledOut('memory', evidence);
  }

  function disk(): Rival {
    const share = levels('disk share');
    if (!share) return notSeen('disk');
    return isDiskFull(share)
      ? found('disk', `${service}'s disk is full`, `at ${shares(share)}`)
      : ruledOut('disk', `at ${shares(share)}`);
  }

  function restarts(): Rival {
    const up = seriesIn(survey, service, 'up')?.points ?? [];
    const count = growth('restarts');
    if (count > 0)
      return found(
        'restarts',
        `${service} ${count > 1 ? 'keeps restarting' : 'restarted'}`,
        `${count} more than before`,
      );
    const isDown = up.length > 2 && up[0]?.[1] !== 0 && up.slice(-2).every(([, value]) => value === 0);
    if (isDown) return found('restarts', `${service} is down`, 'no instance answers Prometheus');
    return levels('restarts') ? ruledOut('restarts', 'none') : notSeen('restarts');
  }

  return [memory(), disk(), restarts(), cpu()];
}
