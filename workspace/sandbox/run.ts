import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Refused } from '../../schemas/errors.ts';
import type { ToolScope } from '../../schemas/ports/tools.ts';
import type { CommandRun } from '../../schemas/tools/changes.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import { runConfined } from './bubblewrap.ts';
import { Checkout } from './checkout.ts';
import { dependenciesOf } from './install/index.ts';
import { type Plan, planFor, serviceOf } from './plan.ts';
import { COLLECT_REPORTS, MOST_REPORTS_MB, resultsOf } from './results.ts';
import type { Surroundings } from './surroundings.ts';
import type { HubFolders } from './view.ts';

const MOST_HIDDEN_NAMED = 20;

interface Run {
  config: HubFolders;
  project: string;
  plan: Plan;
  checkout: Checkout;
  command: string;
  args: string[];
  signal: AbortSignal;
}

async function runOnce(run: Run): Promise<CommandRun> {
  const { settings, folder, install } = run.plan;
  const installed = install && (await dependenciesOf({ ...run, install }));
  if (installed && 'failed' in installed) return { ...installed.failed, install_failed: true };

  const [reports, printed]: [PassThrough, Buffer[]] = [new PassThrough(), []];
  const [outcome, files] = await Promise.all([
    runConfined({
      ...run,
      settings: { ...settings, env: { ...install?.offline, ...settings.env } },
      folder,
      checkout: run.checkout.archive(),
      dependencies: installed?.archive,
      collect: {
        script: COLLECT_REPORTS,
        into: reports,
        limit: { mb: MOST_REPORTS_MB, name: 'the limit for test reports' },
      },
      onOutput: (chunk) => printed.push(chunk),
    }),
    buffer(reports),
  ]).finally(() => installed?.archive.destroy());
  const tests = outcome.stopped
    ? undefined
    : await resultsOf(files, Buffer.concat(printed), outcome.exit_code !== 0);
  return { ...outcome, tests };
}

export function runCommand(
  { config, repositories }: Surroundings,
  { only, times, service, ...args }: ParsedArguments<'run_command'>,
  scope: ToolScope,
): Promise<ToolResult<'run_command'>> {
  const { project, event, signal } = scope;
  const repository = repositories.open(scope);
  const unset = (setting: string) =>
    new Refused(`the project has no test command; set projects.${project?.name}.sandbox.${setting}`);
  const settings = project?.sandbox;
  if (!settings) throw unset('test');

  return Checkout.with(repository, args, settings, async (checkout) => {
    const plan = await planFor(checkout, settings, service ?? serviceOf(event, settings));
    const command = args.command ?? plan.test;
    if (!command) throw unset(plan.service ? `services.${plan.service}.test` : 'test');
    const selection = only.length > 0 ? plan.select(only) : [];
    const run = { config, project: project.name, plan, checkout, command, args: selection, signal };

    const first = await runOnce(run);
    const repeats: CommandRun[] = [];
    while (repeats.length + 1 < times) repeats.push(await runOnce(run));
    const { hidden } = checkout;
    return {
      ...first,
      service: plan.service,
      repeats: times > 1 ? repeats : undefined,
      hidden:
        hidden.length > 0 ? { count: hidden.length, paths: hidden.slice(0, MOST_HIDDEN_NAMED) } : undefined,
    };
  });
}
