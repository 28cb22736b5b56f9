import type { Config } from '../../schemas/config/index.ts';
import { messageOf } from '../../schemas/errors.ts';
import type { Check } from '../../schemas/ports/adapter.ts';
import { runConfined } from './bubblewrap.ts';

const EMPTY_ARCHIVE = [Buffer.alloc(10_240)];

/** Starts the sandbox of each project that has one, with its mounts, and runs nothing of the project's. */
export async function checkSandboxes(config: Config): Promise<Check[]> {
  const checks: Check[] = [];
  for (const { name, sandbox: settings } of config.projects.values()) {
    if (!settings) continue;
    const subject = `sandbox of ${name}`;
    try {
      await runConfined({ config, settings, command: 'true', checkout: EMPTY_ARCHIVE });
      checks.push({ subject, ok: true, detail: 'bubblewrap starts, with every mount' });
    } catch (error) {
      checks.push({ subject, ok: false, detail: messageOf(error) });
    }
  }
  return checks;
}
