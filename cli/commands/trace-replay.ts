import type { Command } from 'commander';
import { UsageError } from '../../schemas/errors.ts';
import type { Choice } from '../replaying.ts';
import { print } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';
import { EXAMPLE_ID, isBundle, withKey } from './trace.ts';

type Options = HubOptions & Choice & { key?: string; since?: string; project?: string; wrong?: boolean };

async function replayOne(idOrFile: string, options: Options): Promise<boolean> {
  const { replayFromHub, replayHere } = await import('../replaying.ts');
  const replay = isBundle(idOrFile)
    ? await replayHere(await (await import('../bundle-file.ts')).readBundle(idOrFile, options.key), options)
    : await replayFromHub(await hubFor(options), idOrFile, options);
  print(options, replay, (await import('../terminal/replay.ts')).describeReplay);
  return replay.identical;
}

async function replayMany(since: string, options: Options): Promise<boolean> {
  const { replayPeriod } = await import('../replaying.ts');
  const summary = await replayPeriod(await hubFor(options), { since, project: options.project }, options);
  print(options, summary, (await import('../terminal/replay.ts')).describePeriod);
  return summary.identical;
}

async function replayWrongOnes(options: Options): Promise<boolean> {
  const { replayWrong, describeWrong } = await import('../replaying-wrong.ts');
  const { since = '30d', project } = options;
  const summary = await replayWrong(await hubFor(options), { since, project }, options);
  print(options, summary, describeWrong);
  return summary.ok;
}

function replayAsAsked(idOrFile: string | undefined, options: Options): Promise<boolean> {
  if (options.wrong && idOrFile)
    throw new UsageError('--wrong finds the traces itself, so give no trace or bundle.');
  if (options.wrong) return replayWrongOnes(options);
  if (idOrFile && !options.since) return replayOne(idOrFile, options);
  if (!idOrFile && options.since && options.agent) return replayMany(options.since, options);
  throw new UsageError('Give either a trace id or a bundle, or else both --since and --agent, or --wrong.');
}

export function addReplay(trace: Command): void {
  withKey(
    hubCommand(trace, 'replay [id-or-bundle]', 'run the agents again on the recorded answers, and compare'),
  )
    .option('--agent <name>', 'only this agent')
    .option('--since <when>', "replay all of the agent's traces since then, such as 7d")
    .option('--wrong', 'replay the wrong answers (of 30 days, or --since), and fail if one is given again')
    .option('--project <name>', 'with --since or --wrong, only this project')
    .option(
      '--module <[name=]file>',
      'run this code here instead; may be repeated',
      (file, all: string[]) => [...all, file],
      [],
    )
    .addHelpText(
      'after',
      examples(
        `trace replay ${EXAMPLE_ID}`,
        'trace replay incident.json --key audit.pub',
        'trace replay --since 7d --agent mine --module ./mine-next.mjs',
        'trace replay --wrong --agent mine --module ./mine-next.mjs',
      ),
    )
    .action(async (idOrFile: string | undefined, options: Options) => {
      const status = (await replayAsAsked(idOrFile, options)) ? 0 : 1;
      // An agent that ran here may have left a timer behind.
      process.stdout.write('', () => process.exit(status));
    });
}
