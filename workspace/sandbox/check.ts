import type { Config } from '../../schemas/config/index.ts';
import { messageOf } from '../../schemas/errors.ts';
import type { Check } from '../../schemas/ports/adapter.ts';
import { runConfined } from './bubblewrap.ts';
import type { Confinement } from './job.ts';
import type { OwnFolders } from './view.ts';

const EMPTY_ARCHIVE = [Buffer.alloc(10_240)];

/** Starts a sandbox with these mounts and limits, and runs nothing of a project's. Throws if it cannot. */
export const trySandbox = (config: OwnFolders, settings: Confinement) =>
  runConfined({ config, settings, command: 'true', checkout: EMPTY_ARCHIVE });

/** Tries each sandbox that runs on this machine. */
export async function checkSandboxes(config: Config): Promise<Check[]> {
  const checks: Check[] = [];
  for (const { name, sandbox: settings } of config.projects.values()) {
    if (!settings || settings.runOn) continue;
    const subject = `sandbox of ${name}`;
    try {
      await trySandbox(config, settings);
      checks.push({ subject, ok: true, detail: 'bubblewrap starts, with every mount' });
    } catch (error) {
      checks.push({ subject, ok: false, detail: messageOf(error) });
    }
  }
  return checks;
}
