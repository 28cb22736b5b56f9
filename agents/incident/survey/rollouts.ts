import type { Deployed } from '../../../schemas/tools/production.ts';
import { iso } from '../time.ts';
import type { Survey } from './survey.ts';

const tagOf = (image = '') => /:([^:/@]+)(@|$)/.exec(image)?.[1];

/** A service's rollouts within the survey, from kube-state-metrics. `previous` is the tag that each replaced. */
export function rolloutsOf(
  { found, period }: Survey,
  service: string,
): (Pick<Deployed, 'time' | 'version'> & { previous?: string })[] {
  const own = (name: 'images' | 'generations' | 'replicas') =>
    (found[name] ?? []).filter((each) => each.service === service);
  // It happened between the last step without it and the first with it.
  const timeOf = (seconds: number) => iso(seconds * 1000 - period.step / 2);

  const images = own('images')
    .map(({ labels, points }) => ({
      container: labels.container,
      version: tagOf(labels.image),
      first: points[0]?.[0] ?? 0,
    }))
    .sort((a, b) => a.first - b.first);
  const replaced = images.flatMap(({ container, version, first }) => {
    const older = images.findLast((each) => each.container === container && each.first < first);
    return older ? { time: timeOf(first), version, previous: older.version } : [];
  });
  if (replaced.length > 0) return replaced;

  // Scaling makes a new generation too, as an autoscaler does when the traffic rises.
  const stepsOf = (name: 'generations' | 'replicas') =>
    own(name).flatMap(({ points }) =>
      points.filter(([, value], at) => value !== (points[at - 1]?.[1] ?? value)).map(([time]) => time),
    );
  const scalings = stepsOf('replicas');
  return stepsOf('generations')
    .filter((time) => !scalings.some((scaled) => Math.abs(scaled - time) * 1000 <= period.step))
    .map((time) => ({ time: timeOf(time) }));
}
