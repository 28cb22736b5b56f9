import type { Project } from '../config/project.ts';
import type { Connection } from './adapter.ts';
import type { Translation } from './receive.ts';

/** A connection that may tell of builds beside its main work, as a forge with its own CI does. */
export interface ConnectionWithBuilds extends Connection {
  /** As `missed`, for one project's builds. The hub asks only once this connection has told it of one. */
  missedBuilds?(since: Date, project: Project, signal: AbortSignal): AsyncIterable<Translation>;
}
