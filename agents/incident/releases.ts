import picomatch from 'picomatch';
import { wordsOf } from '../analysis/words.ts';
import type { Ask } from './ask.ts';
import { type Changes, readChanges } from './changes.ts';
import type { Incident, Services } from './incident.ts';
import type { Origin } from './origin.ts';
import { bestFirst, lastChance, type RankedChange, rankChanges } from './rank.ts';
import { alertWords } from './signals.ts';
import type { Survey } from './survey/survey.ts';

export interface Releases extends Changes {
  /** Best first. */
  ranked: RankedChange[];
  /** The service's, if it is known to be another than the alert's. */
  project?: string;
}

interface Known {
  incident: Incident;
  services: Services;
  survey?: Survey;
}

const MOST_UNMEASURED = 3;
/** Nothing shows that a dependency without metrics is in trouble at all. */
const UNMEASURED = -0.6;

async function releasesOf(
  { service, onset, trouble }: Origin,
  { incident, services, survey }: Known,
  ask: Ask,
): Promise<Releases> {
  const settings = services.find(({ name }) => name === service);
  const isHome = settings ? settings.project === undefined : service === incident.service;
  const changes = await readChanges(
    { incident, service, survey, isHome, until: lastChance(incident, onset) },
    ask,
  );
  const commits = changes.candidates.flatMap((change) => change.commits.map(({ commit }) => commit));
  const red = commits.length > 0 ? await ask('red_builds', { commits }) : undefined;

  const owns = settings?.paths.length ? picomatch(settings.paths, { dot: true }) : undefined;
  const words = alertWords(incident);
  // All of a service's commits share its name with an alert that mentions it.
  if (trouble) for (const word of wordsOf(service ?? '')) words.delete(word);
  const clues = {
    words,
    service: service && owns ? { name: service, owns: (path: string) => owns(path) } : undefined,
    redBuilds: red?.builds ?? [],
  };
  const project = settings?.project ?? changes.deployments[0]?.project;
  return { ...changes, project, ranked: rankChanges(changes.candidates, incident, clues, onset) };
}

/** The origin's changes, and the deployments of its dependencies that no metric can clear. */
export async function weighReleases(
  origin: Origin,
  unmeasured: string[],
  known: Known,
  ask: Ask,
): Promise<Releases> {
  const [own, others] = await Promise.all([
    releasesOf(origin, known, ask),
    Promise.all(
      unmeasured.slice(0, MOST_UNMEASURED).map((service) => releasesOf({ ...origin, service }, known, ask)),
    ),
  ]);
  const indirect = others
    .flatMap(({ ranked }) => ranked.filter(({ change }) => change.deployment?.service !== undefined))
    .map((each) => ({ ...each, score: each.score + UNMEASURED }));
  return { ...own, ranked: [...own.ranked, ...indirect].sort(bestFirst) };
}
