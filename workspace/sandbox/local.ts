import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { runConfined } from './bubblewrap.ts';
import { dependenciesOf } from './install/index.ts';
import type { Sandboxes } from './job.ts';
import { COLLECT_REPORTS, MOST_REPORTS_MB, resultsOf } from './results.ts';
import type { OwnFolders } from './view.ts';

/** Installs what a job needs, runs it and reads its results, all on this machine. */
export const localSandboxes =
  (config: OwnFolders): Sandboxes =>
  async (job, supply) => {
    const { settings, install } = job;
    const installed = install && (await dependenciesOf(config, { ...job, install }, supply));
    if (installed && 'failed' in installed) return { ...installed.failed, install_failed: true };

    const [reports, printed]: [PassThrough, Buffer[]] = [new PassThrough(), []];
    const [outcome, files] = await Promise.all([
      runConfined({
        ...job,
        config,
        settings: { ...settings, env: { ...install?.offline, ...settings.env } },
        checkout: supply.read(job.tree),
        dependencies: installed?.archive,
        collect: {
          script: COLLECT_REPORTS,
          into: reports,
          limit: { mb: MOST_REPORTS_MB, name: 'the limit for test reports' },
        },
        onOutput: (chunk) => printed.push(chunk),
        signal: supply.signal,
      }),
      buffer(reports),
    ]).finally(() => installed?.archive.destroy());
    const tests = outcome.stopped
      ? undefined
      : await resultsOf(files, Buffer.concat(printed), outcome.exit_code !== 0);
    return { ...outcome, tests };
  };
