/** One end of a link: between the hubs and an agent, or between the hubs and a pool of workers. */
export type End = { side: 'hub' | 'agent'; agent: string } | { side: 'hub' | 'worker'; pool: string };

/** All that one end hears lies under one prefix, so that NATS permissions can fence agents and workers. */
export function prefixesOf(end: End): { here: string; there: string } {
  const [hub, other] =
    'agent' in end
      ? [`signalbox.hub.${end.agent}`, `signalbox.agent.${end.agent}`]
      : [`signalbox.from-workers.${end.pool}`, `signalbox.workers.${end.pool}`];
  return end.side === 'hub' ? { here: hub, there: other } : { here: other, there: hub };
}

function permissionsOf(end: End) {
  const { here, there } = prefixesOf(end);
  return { publish: [`${there}.>`], subscribe: [`${here}.>`] };
}

export const agentPermissions = (agent: string) => permissionsOf({ side: 'agent', agent });
export const workerPermissions = (pool: string) => permissionsOf({ side: 'worker', pool });
export type Permissions = ReturnType<typeof permissionsOf>;
