import type { Labels } from './names.ts';

export const environmentIn = (labels: Labels): string | undefined => labels.environment ?? labels.env;

export const isTestingName = (environment: string): boolean =>
  /(^|[-_])(stag|dev|test|qa|uat|sandbox|pre-?prod)/i.test(environment);

/** Whether a deployment went to where an alert comes from. That is production, unless the alert says otherwise. */
export function isDeployedTo(
  deployment: { environment: string; production: boolean },
  environment = '',
): boolean {
  if (deployment.environment.toLowerCase() === environment.toLowerCase()) return true;
  return deployment.production && !isTestingName(environment);
}
