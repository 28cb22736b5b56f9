import type { Command } from 'commander';
import { counted } from '../../text/wording.ts';
import { paint, print, printable } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand } from './command.ts';

async function init(options: HubOptions): Promise<void> {
  const { writeStarterConfig } = await import('../config/starter.ts');
  await writeStarterConfig(options.config);
  print(
    options,
    { config: options.config },
    ({ config }) => `Wrote ${config} with fresh secrets. Start the hub with "signalbox serve".`,
  );
}

async function discover(options: HubOptions): Promise<void> {
  const [{ loadConfig }, { discoverProjects }, { stringify }] = await Promise.all([
    import('../config/load.ts'),
    import('../config/discover.ts'),
    import('yaml'),
  ]);
  const projects = await discoverProjects(await loadConfig(options.config));
  const count = counted(Object.keys(projects).length, 'new project');
  print(
    options,
    { projects },
    (draft) => `# A draft of ${count}. Copy those that you want into ${options.config}.\n${stringify(draft)}`,
  );
}

export function addSetup(program: Command): void {
  hubCommand(program, 'init', 'write a config with fresh secrets')
    .option('--discover', "instead, print a draft of projects from the config's forge and Jenkins")
    .addHelpText('after', examples('init', 'init --discover'))
    .action((options: HubOptions & { discover?: boolean }) =>
      options.discover ? discover(options) : init(options),
    );

  hubCommand(
    program,
    'doctor',
    'check each connection, repository and key, and say how to fix what fails',
  ).action(async (options: HubOptions) => {
    const { examine } = await import('../doctor.ts');
    const checks = await examine(options.config);
    const ok = checks.every((check) => check.ok);
    print(options, { ok, checks }, () =>
      checks
        .map(
          (check) =>
            `${check.ok ? paint('green', 'ok  ') : paint('red', 'FAIL')} ${printable(`${check.subject}: ${check.detail}`)}`,
        )
        .join('\n'),
    );
    if (!ok) process.exitCode = 1;
  });
}
