import { z } from 'zod';
import type { Event } from '../../../schemas/events.ts';
import { now } from '../../../schemas/records.ts';
import { repositoryTools } from '../../../schemas/tools/repository.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import { recorded } from './look-up.ts';
import { askedBy, type EditorTool, editorTool, inProject, projectFor } from './tool.ts';

interface Parts {
  setup: Setup;
  keyring: Keyring;
  journal: Journal;
  toolbox: Toolbox;
}

const OFFERED = ['read_file', 'list_dir', 'search_code', 'git_log', 'git_diff', 'git_blame'] as const;
/** A tool takes its defaults from the event that it serves. Here there is none, so it gets one that names nothing. */
const NO_TRACE = '0'.repeat(32);

/** The same tools as agents have, under the same rules for paths. */
export const readTools = (parts: Parts): EditorTool[] =>
  OFFERED.map((tool) =>
    editorTool({
      name: tool,
      description: `${repositoryTools[tool].description} It sees what has been pushed, not your working copy.`,
      permission: 'develop',
      readOnly: true,
      input: z.strictObject({ ...repositoryTools[tool].input.shape, ...inProject }),
      async run({ project: name, ...args }, { principal, signal }) {
        const project = projectFor(parts, principal, name);
        const event: Event = {
          type: 'review_code',
          trace_id: NO_TRACE,
          timestamp: now(),
          ...askedBy(principal, tool),
        };
        return recorded(parts, { tool, args, principal, project: project.name }, () =>
          parts.toolbox.call(tool, args, { event, project, signal }),
        );
      },
    }),
  );
