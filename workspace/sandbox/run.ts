import type { SandboxSettings } from '../../schemas/config/sandbox.ts';
import { Refused } from '../../schemas/errors.ts';
import type { ToolScope } from '../../schemas/ports/tools.ts';
import { type CommandRun, changeTools } from '../../schemas/tools/changes.ts';
import type { ParsedArguments, ToolResult } from '../../schemas/tools/index.ts';
import type { Repository } from '../git/repository.ts';
import { Checkout } from './checkout.ts';
import { refuseUnallowed } from './forks.ts';
import { withSources } from './install/sources.ts';
import { Job, type Sandboxes } from './job.ts';
import { localSandboxes } from './local.ts';
import { planFor, serviceOf } from './plan.ts';
import type { Surroundings } from './surroundings.ts';

const MOST_HIDDEN_NAMED = 20;

interface Place {
  project: string;
  repository: Repository;
  settings: SandboxSettings;
  sandboxes: Sandboxes;
  signal: AbortSignal;
}

const unset = (project: string | undefined, setting: string) =>
  new Refused(`the project has no test command; set projects.${project}.sandbox.${setting}`);

export function runIn(
  { project, repository, settings, sandboxes, signal }: Place,
  { only, times, service, ...args }: ParsedArguments<'run_command'>,
): Promise<ToolResult<'run_command'>> {
  return Checkout.with(repository, args, settings, async (checkout) => {
    const plan = await planFor(checkout, settings, service);
    const command = args.command ?? plan.test;
    if (!command) throw unset(project, service ? `services.${service}.test` : 'test');

    return withSources(plan, checkout, async (sources) => {
      // Parsing leaves out the settings that a run does not need.
      const job = Job.parse({
        project,
        settings,
        tree: checkout.tree,
        folder: plan.folder,
        command,
        args: only.length > 0 ? plan.select(only) : [],
        install: plan.install && {
          ...plan.install,
          sources: sources.map(({ key, checkout: { tree } }) => ({ key, tree })),
        },
      });
      function read(tree: string) {
        const wanted = [checkout, ...sources.map((each) => each.checkout)].find((each) => each.tree === tree);
        if (!wanted) throw new Refused('the job has no such tree');
        return wanted.archive();
      }

      const first = await sandboxes(job, { read, signal });
      const repeats: CommandRun[] = [];
      while (repeats.length + 1 < times) repeats.push(await sandboxes(job, { read, signal }));
      const { hidden } = checkout;
      return {
        ...first,
        service,
        repeats: times > 1 ? repeats : undefined,
        hidden:
          hidden.length > 0 ? { count: hidden.length, paths: hidden.slice(0, MOST_HIDDEN_NAMED) } : undefined,
      };
    });
  });
}

export async function runCommand(
  { config, repositories, workers }: Surroundings,
  args: ParsedArguments<'run_command'>,
  scope: ToolScope,
): Promise<ToolResult<'run_command'>> {
  const { project, event, signal } = scope;
  const repository = repositories.open(scope);
  const settings = project?.sandbox;
  if (!settings) throw unset(project?.name, 'test');
  await refuseUnallowed(repository, event, args.rev);

  const { runOn } = settings;
  const sandboxes: Sandboxes = runOn
    ? async (job, supply) => changeTools.run_command.output.parse(await workers(runOn, job, supply))
    : localSandboxes(config);
  return runIn(
    { project: project.name, repository, settings, sandboxes, signal },
    { ...args, service: args.service ?? serviceOf(event, settings) },
  );
}
