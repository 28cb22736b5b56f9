import { Argument, type Command, Option } from 'commander';
import type { Accuracy, Case, Cases } from '../../schemas/api/accuracy.ts';
import { describeAccuracy, describeCase, describeCases, SUMS } from '../terminal/accuracy.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';
import { EXAMPLE_ID } from './trace.ts';

type Scoped = HubOptions & { since: string; project?: string; agent?: string; verdict?: string };

const withScope = (command: Command): Command =>
  command
    .option('--since <when>', 'the answers since then, such as 7d or 2026-03-01', '30d')
    .option('--project <name>', 'only this project')
    .option('--agent <name>', 'only this agent')
    .option('--verdict <word>', 'only this verdict, such as flaky');

const scopeOf = ({ since, project, agent, verdict }: Scoped) => ({ since, project, agent, verdict });

export function addAccuracy(program: Command, trace: Command): void {
  const group = program.command('accuracy').description('how often the answers were right');

  withScope(hubCommand(group, 'show', 'count the right, wrong and unknown answers'))
    .addOption(new Option('--by <what>', 'a row for each').choices(Object.keys(SUMS)).default('verdict'))
    .addHelpText('after', examples('accuracy show', 'accuracy show --by project --agent triage --since 7d'))
    .action(async (options: Scoped & { by: keyof typeof SUMS }) => {
      const accuracy = await (await hubFor(options)).call<Accuracy>('GET', '/accuracy', scopeOf(options));
      print(options, accuracy, () => describeAccuracy(accuracy, options.by));
    });

  withScope(hubCommand(group, 'cases', 'list the answers behind a figure, and why each has its grade'))
    .addOption(new Option('--grade <grade>', 'only these').choices(['right', 'wrong', 'unknown']))
    .option('--limit <count>', 'how many, up to 200', '20')
    .option('--before <cursor>', 'go on where the last list ended')
    .addHelpText('after', examples('accuracy cases --agent triage --verdict flaky --grade wrong'))
    .action(async (options: Scoped & { grade?: string; limit: string; before?: string }) => {
      const { grade, limit, before } = options;
      const hub = await hubFor(options);
      const input = { ...scopeOf(options), grade, limit, before };
      print(options, await hub.call<Cases>('GET', '/accuracy/cases', input), describeCases);
    });

  hubCommand(trace, 'mark <id>', "mark a trace's answer right or wrong")
    .addArgument(new Argument('<mark>', '"none" takes a mark back').choices(['right', 'wrong', 'none']))
    .option('--agent <name>', 'whose answer, if several agents gave one')
    .option('--route <id>', 'which answer, if one agent gave several')
    .option('--note <text>', 'why, for whoever looks into it')
    .addHelpText('after', examples(`trace mark ${EXAMPLE_ID} wrong --note "the database was down"`))
    .action(
      async (
        id: string,
        mark: string,
        options: HubOptions & { agent?: string; route?: string; note?: string },
      ) => {
        const { agent, route, note } = options;
        const hub = await hubFor(options);
        const path = `/traces/${encodeURIComponent(id)}/mark`;
        print(options, await hub.call<Case>('POST', path, { mark, agent, route, note }), describeCase);
      },
    );
}
