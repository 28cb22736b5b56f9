import type { Project } from '../../../schemas/config/project.ts';
import type { Connection } from '../../../schemas/ports/adapter.ts';
import type { Translation } from '../../../schemas/ports/receive.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';

interface Parts {
  setup: Setup;
  index: Index;
}

/** When the oldest build came that the connection reported for the project. */
function subscribedAt({ setup, index }: Parts, connection: string, project: Project): number | undefined {
  return index.traces.find({
    projects: setup.names.allOf('projects', project.name),
    connections: setup.names.allOf('connections', connection),
    type: 'test_result',
    oldestFirst: true,
    limit: 1,
  })[0]?.time;
}

/** A team that uses a forge has not thereby asked for comments on its builds. Its first webhook about one says so. */
export async function* missedBuilds(
  parts: Parts,
  { name, connection }: { name: string; connection: Connection },
  since: Date,
  signal: AbortSignal,
): AsyncIterable<Translation> {
  if (!connection.missedBuilds) return;
  for (const project of parts.setup.config.projects.values()) {
    const from = subscribedAt(parts, name, project);
    if (from !== undefined)
      yield* connection.missedBuilds(new Date(Math.max(since.getTime(), from)), project, signal);
  }
}
