import type { ToolHandlers, ToolScope } from '../../schemas/ports/tools.ts';
import type { Surroundings } from './surroundings.ts';

/** The tools that work on a patch. Their code loads at first use. */
export function changeHandlers(surroundings: Surroundings): ToolHandlers {
  const open = (scope: ToolScope) => surroundings.repositories.open(scope);
  return {
    git_status: async (args, scope) => (await import('./edit.ts')).gitStatus(open(scope), args),
    write_file: async (args, scope) => (await import('./edit.ts')).writeFile(open(scope), args),
    run_command: async (args, scope) => (await import('./run.ts')).runCommand(surroundings, args, scope),
    propose_change: async (args, scope) =>
      (await import('./propose.ts')).proposeChange(surroundings, args, scope),
  };
}
