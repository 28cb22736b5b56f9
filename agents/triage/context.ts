import type { TestResultEvent } from '../../schemas/events.ts';
import type { ToolResult } from '../../schemas/tools/index.ts';
import type { TestHistory } from '../../schemas/tools/test-history.ts';
import type { Frame } from '../analysis/stack-trace.ts';
import { framesInRepository, type LocatedFrame } from '../analysis/stack-trace-paths.ts';
import type { Hub } from '../kit/agent.ts';
import { unlessRefused } from '../kit/optional.ts';
import { tryCall } from '../kit/try-call.ts';
import { type Change, readChange } from './change.ts';
import { readPast } from './past.ts';

export type KnownCause = ToolResult<'project'>['known_causes'][number];

/** What a failure is judged against. */
export interface Context {
  event: TestResultEvent;
  knownCauses: KnownCause[];
  past?: TestHistory;
  change: Change;
  details?: ToolResult<'build_details'>;
}

export async function readContext(event: TestResultEvent, hub: Hub): Promise<Context> {
  const [project, details, past] = await Promise.all([
    tryCall(hub, 'project', {}),
    tryCall(hub, 'build_details', {}),
    readPast(event, hub),
  ]);
  const change = await readChange(event, past, details, hub);
  return { event, knownCauses: project?.known_causes ?? [], past, change, details };
}

/** Those of the frames that are in the repository, if there is one. */
export async function locate(frames: Frame[], hub: Hub): Promise<LocatedFrame[]> {
  return (hub.has('list_dir') && (await unlessRefused(framesInRepository(hub, frames)))) || [];
}
