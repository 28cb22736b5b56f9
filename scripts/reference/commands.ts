import type { Command, Option } from 'commander';
import { program } from '../../cli/program.ts';
import { page, table } from './markdown.ts';

const INTRODUCTION = `Exit status 0 means done, 1 that a check failed, and 2 wrong usage or input. \`--help\` shows examples.
With \`--json\`, nothing else goes to standard output. \`--config\` names the hub's config (\`signalbox.yaml\` unless set).`;

/** Most commands have these, so the introduction explains them. */
const COMMON = ['--json', '--config'];

const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

const commandsUnder = (parent: Command): Command[] =>
  parent
    .createHelp()
    .visibleCommands(parent)
    .filter((command) => parent.commands.includes(command))
    .flatMap((command) => [command, ...commandsUnder(command)]);

function sectionOf(command: Command): string[] {
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter((option) => command.options.includes(option));
  const isCommon = ({ long = '' }: Option) => COMMON.includes(long);
  const usage = [
    nameOf(command),
    command.usage().replace(/\[options\] ?|\[command\]/g, ''),
    ...options.filter(isCommon).map(({ long }) => `[${long}]`),
  ];
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [`\`${argument.name()}\``, help.argumentDescription(argument)]),
    ...options
      .filter((option) => !isCommon(option))
      .map((option) => [`\`${option.flags}\``, help.optionDescription(option)]),
  ];
  return [
    `${command.parent === program ? '##' : '###'} ${nameOf(command).replace(/^\S+ /, '')}`,
    `\`${usage.filter(Boolean).join(' ')}\`: ${command.description()}.`,
    ...table(['Takes', 'Meaning'], rows),
  ];
}

export const commandsAsMarkdown = (): string =>
  page('Commands', 'cli/commands/', [INTRODUCTION, ...commandsUnder(program).flatMap(sectionOf)]);
