import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { program } from '../cli/program.ts';
import { commandsAsMarkdown } from '../scripts/reference/commands.ts';
import { settingsAsMarkdown, settingsByHeading } from '../scripts/reference/settings.ts';

const ROOT = join(import.meta.dirname, '..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const under = (parent: Command): Command[] =>
  parent.commands.flatMap((command) => [command, ...under(command)]);

test('the reference pages are what "npm run schemas" writes', async () => {
  expect(read('docs/settings.md')).toBe(await settingsAsMarkdown());
  expect(read('docs/commands.md')).toBe(commandsAsMarkdown());
});

test('every setting is in the manual, with its meaning', async () => {
  const names = new Set<string>();
  JSON.parse(read('schemas/json/config.json'), (key, value) => {
    if (key === 'properties') for (const name of Object.keys(value)) names.add(name);
    return value;
  });
  const page = read('docs/settings.md');
  expect(names.size).toBeGreaterThan(100);
  expect(
    [...names].filter((name) => !new RegExp(`^(## |\\| \`(\\S*\\.)?)${name}\\b`, 'm').test(page)),
  ).toEqual([]);

  const settings = [...(await settingsByHeading()).values()].flat();
  expect(settings.filter(({ schema }) => !schema.description).map(({ path }) => path)).toEqual([]);
});

test('every command is in the manual, with each of its options', () => {
  const sections = read('docs/commands.md').split(/^#+ /m);
  for (const command of under(program)) {
    const name = command.parent === program ? command.name() : `${command.parent?.name()} ${command.name()}`;
    const section = sections.find((text) => text.startsWith(`${name}\n`));
    expect(section, name).toContain(command.description());
    for (const { long } of command.options.filter(({ hidden }) => !hidden))
      expect(section, name).toContain(long);
  }
});

test('every link between pages leads to a file, and to a heading there', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    'CONTRIBUTING.md',
    'SECURITY.md',
    ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
  ];
  const anchorsIn = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)].flatMap(([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        const leads = existsSync(join(ROOT, target)) && (!anchor || anchorsIn(target).includes(anchor));
        return leads ? [] : [`${page}: ${link}`];
      }),
    );
  expect(broken).toEqual([]);
});
