import { hash } from 'node:crypto';
import type { Config, ConnectionSettings } from '../../../schemas/config/index.ts';
import { repositoryPath } from '../../../schemas/config/matching.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { type Route, Routes } from '../routing/routes.ts';
import type { Described } from './match.ts';

const trait = (...values: unknown[]) => hash('sha256', JSON.stringify(values), 'base64url').slice(0, 12);

const detailsOf = (settings: object) => Object.entries(settings).map((setting) => trait(setting));

/** An id that was stored for one service or channel would name a stranger's ticket or message in another. */
const connection = ([name, settings]: [string, ConnectionSettings]): Described => ({
  name,
  essentials: [trait(settings.type, settings.url, settings.channel, settings.module)],
  details: detailsOf(settings),
});

function project({ name, claims, ...settings }: Project): Described {
  const { repo, alertLabels, services } = settings;
  const alertFilters = [alertLabels, ...Object.values(services).map((each) => each.alertLabels)];
  const claimed = (shared: boolean) =>
    [...(claims?.values() ?? [])].flatMap(({ names, isShared = false }) =>
      isShared === shared ? names : [],
    );
  const own = [
    ...(repo ? [trait('repo', repositoryPath(repo.name ?? repo.url))] : []),
    ...new Set(claimed(false).map((each) => trait('claim', each))),
    ...alertFilters.flatMap((labels) => (labels ? trait('alerts', Object.entries(labels).sort()) : [])),
  ];
  const essentials = own.length > 0 ? own : claimed(true).map((each) => trait('claim', each));
  return { name, essentials, details: detailsOf(settings) };
}

const route = ({ id, ...settings }: Route): Described => ({
  name: id,
  essentials: [
    ...settings.on.map((type) => trait(settings.agent, type)),
    trait(settings.agent, settings.when, settings.reply),
    trait(settings.on, settings.when, settings.reply),
  ],
  details: detailsOf(settings),
});

export const describeConfig = (config: Config) => ({
  connections: Object.entries(config.connections).map(connection),
  projects: [...config.projects.values()].map(project),
  routes: new Routes(config).configured.map(route),
});
