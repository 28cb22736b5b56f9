import type { ServiceFinding } from '../../schemas/workings.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import type { Change, Deployment } from './changes.ts';
import type { Conclusion } from './conclusion.ts';
import type { Incident } from './incident.ts';
import type { Metric } from './metric.ts';
import type { Origin } from './origin.ts';
import type { Precedent } from './precedents.ts';

/** All that was found out about an incident. */
export interface Analysis extends Conclusion {
  incident: Incident;
  metric?: Metric;
  /** The services through which the trouble was followed. */
  followed: ServiceFinding[];
  /** What was concluded for another service, and did not stand. */
  alternatives: Conclusion[];
  /** Another service in trouble, of which nothing says whether it is connected. */
  bystander?: Origin;
  /** The signals that could not be read whole. */
  incomplete: string[];
  /** The alerting service's come first. */
  owners: { service?: string; names: string[] }[];
  /** Earlier firings of this alert, and of any alert on the suspect's service. */
  precedents: Precedent[];
  earlierAlerts: Precedent[];
}

export function versionOf({ version, commit, service }: Deployment): string {
  const name = version ?? (commit && shortCommit(commit));
  return [service, name && `\`${oneLine(name, 60)}\``].filter(Boolean).join(' ') || 'an unnamed version';
}

export const nameOf = ({ deployment, commits }: Change): string =>
  deployment
    ? `the deployment of ${versionOf(deployment)}`
    : `commit \`${shortCommit(commits[0]?.commit ?? '')}\``;
