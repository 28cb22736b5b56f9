import { ownersIn } from '../../text/codeowners.ts';
import type { Analysis } from './analysis.ts';
import type { Ask } from './ask.ts';
import type { Conclusion } from './conclusion.ts';
import type { Incident, Services } from './incident.ts';
import { runtimePaths } from './signals.ts';

/** The alerting service's owners and then, if the trouble began elsewhere, that service's. */
export function readOwners(
  incident: Incident,
  { origin, suspect }: Conclusion,
  services: Services,
  ask: Ask,
): Promise<Analysis['owners']> {
  const blamed = suspect?.change.deployment?.service ?? origin.service;
  const commit = suspect?.commits[0]?.commit;
  return Promise.all(
    [...new Set([incident.service, blamed])].map(async (service) => {
      const folders =
        services.find(({ name }) => name === service)?.paths.map((glob) => glob.replace(/\*+/g, 'any')) ?? [];
      const touched = commit && service === blamed ? runtimePaths(commit).slice(0, 20) : [];
      // With no path to go by, a service that has the repository to itself belongs to the owners of everything.
      const isAlone = services.every(({ name, project }) => name === service || project !== undefined);
      const paths = [...folders, ...touched];
      if (paths.length === 0 && !(isAlone && service === incident.service)) return { service, names: [] };
      const file = await ask('code_owners', { service });
      return { service, names: ownersIn(file, paths.length > 0 ? paths : ['any']) };
    }),
  );
}
