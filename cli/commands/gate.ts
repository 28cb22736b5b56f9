import type { Command } from 'commander';
import type { GateDecision, GateTrial, Hindsight, QuarantinedTest } from '../../schemas/api/gate.ts';
import type { TestName } from '../../schemas/test-report.ts';
import { counted, oneLine, shortCommit } from '../../text/wording.ts';
import { print, printable, shortTime, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';

type Options<More = object> = HubOptions & { project?: string } & More;

const MOST_ROWS = 30;
const LATER: Record<Hindsight, string> = {
  kept_failing: 'REAL: it kept failing',
  broke_mainline: 'REAL: then the target broke',
  unknown: 'not known',
  passed: 'passed',
};

const nameOf = ({ class_name, name }: TestName) => printable(oneLine(`${class_name}.${name}`));
const inProject = (parent: Command, usage: string, description: string) =>
  hubCommand(parent, usage, description).option('--project <name>', 'only this project');

function showTrial({
  project,
  failed_builds,
  is_truncated,
  outcomes,
  excused,
  proved_real,
}: GateTrial): string {
  if (failed_builds === 0) return `${project}: no build of a known commit failed in that time.`;
  const rank = (later: Hindsight = 'passed') => Object.keys(LATER).indexOf(later);
  const rows = excused
    .toSorted((a, b) => rank(a.later) - rank(b.later))
    .slice(0, Math.max(MOST_ROWS, proved_real))
    .map((each) => [
      `${each.job} #${each.number}`,
      each.state,
      each.verdict,
      each.later ? LATER[each.later] : '',
      nameOf(each),
    ]);
  return [
    `${project}: of ${is_truncated ? 'the newest ' : ''}${counted(failed_builds, 'failed build')}, the gate would have passed ${outcomes.success}, refused ${outcomes.failure} and kept ${outcomes.pending} waiting.`,
    `It would have excused ${counted(excused.length, 'failure')}, of which ${proved_real} later proved real.`,
    outcomes.pending > 0 &&
      'It waits until a build is known to be complete: send `parts` with uploads, or let the CI system notify the hub.',
    rows.length > 0 && `\n${table(['BUILD', 'STATUS', 'EXCUSED AS', 'LATER', 'TEST'], rows)}`,
    excused.length > rows.length && `… and ${excused.length - rows.length} more, which --json lists.`,
  ]
    .filter(Boolean)
    .join('\n');
}

const showQuarantine = ({ tests }: { tests: QuarantinedTest[] }): string =>
  tests.length === 0
    ? 'No test is in quarantine.'
    : table(
        ['PROJECT', 'TEST', 'BY', 'OWNERS', 'CLEAN RUNS', 'STATE'],
        tests.map((test) => [
          test.project,
          nameOf(test),
          test.by ?? 'evidence',
          test.owners.join(' '),
          String(test.clean_runs),
          test.ended
            ? `ended: ${test.ended.why}`
            : `until ${shortTime(test.expires)} ${test.ticket_url ?? ''}`,
        ]),
      );

function addQuarantine(program: Command): void {
  const group = program
    .command('quarantine')
    .description('let the failures of a test through the gate for a while')
    .addHelpText(
      'after',
      examples('quarantine list', 'quarantine add CartTest.total --reason "races with the cache"'),
    );

  inProject(group, 'list', 'list the tests in quarantine').action(async ({ project, ...options }: Options) =>
    print(
      options,
      await (await hubFor(options)).call<{ tests: QuarantinedTest[] }>('GET', '/quarantine', { project }),
      showQuarantine,
    ),
  );

  inProject(group, 'add <test>', 'put a test that has failed lately in quarantine')
    .requiredOption('--reason <text>', 'why')
    .option('--for <duration>', "for how long, such as 7d; the project's setting if left out")
    .action(async (test: string, options: Options<{ reason: string; for?: string }>) => {
      const input = { test, project: options.project, reason: options.reason, for: options.for };
      const added = await (await hubFor(options)).call<QuarantinedTest>('POST', '/quarantine', input);
      print(
        options,
        added,
        () =>
          `${nameOf(added)} is in quarantine until ${shortTime(added.expires)}. Build again what it has blocked.`,
      );
    });

  inProject(group, 'end <test>', "end a test's quarantine").action(
    async (test: string, { project, ...options }: Options) => {
      const ended = await (await hubFor(options)).call<QuarantinedTest>('POST', '/quarantine/end', {
        test,
        project,
      });
      print(options, ended, () => `${nameOf(ended)} is out of quarantine.`);
    },
  );
}

export function addGate(program: Command): void {
  const group = program
    .command('gate')
    .description('try the merge gate on past builds, and see what it decided')
    .addHelpText('after', examples('gate try --since 30d', 'gate decisions --commit 4f2a91c'));

  inProject(group, 'try', 'show what the gate would have excused, and which of that proved real')
    .option('--since <time>', 'how long ago, or a date', '30d')
    .action(async ({ project, since, ...options }: Options<{ since: string }>) => {
      const answer = await (await hubFor(options)).call<{ trials: GateTrial[] }>('POST', '/gate/try', {
        project,
        since,
      });
      print(options, answer, ({ trials }) => trials.map(showTrial).join('\n\n') || 'There is no project.');
    });

  inProject(group, 'decisions', "list the gate's decisions, newest first")
    .option('--commit <id>', 'only of this commit')
    .action(async ({ project, commit, ...options }: Options<{ commit?: string }>) => {
      const answer = await (await hubFor(options)).call<{ decisions: GateDecision[] }>(
        'GET',
        '/gate/decisions',
        { project, commit },
      );
      print(options, answer, ({ decisions }) =>
        table(
          ['TIME', 'TRACE', 'COMMIT', 'STATUS', 'WHY'],
          decisions.map((each) => [
            shortTime(each.time),
            each.trace_id,
            shortCommit(each.commit ?? ''),
            each.state,
            each.title,
          ]),
        ),
      );
    });
  addQuarantine(program);
}
