import { adapters, builtInProjectSettings } from '../../cli/adapters.ts';
import { configFileWith } from '../../schemas/config/index.ts';
import { page, table } from './markdown.ts';
import { type Schema, schemaOf } from './schema.ts';

interface Setting {
  path: string;
  schema: Schema;
  isRequired: boolean;
}

const INTRODUCTION = `Every setting of \`signalbox.yaml\`. [Configuration](configuration.md) shows how they fit together.
\`NAME\` is a name of your choice, and \`[]\` an entry of a list. One value may stand for a list of globs or names.
A required setting is needed only if its block is there. \`schemas/json/config.json\` gives editors completion and checks.`;

const isSchema = (value: unknown): value is Schema => typeof value === 'object' && value !== null;

/** Those within a schema, at any depth. A mere group of settings has no row of its own. */
function settingsIn(schema: Schema, path = ''): Setting[] {
  const { properties = {}, required = [], items, additionalProperties: entry, anyOf = [] } = schema;
  const own = Object.entries(properties).flatMap(([name, field]) => {
    if (!isSchema(field)) return [];
    const setting = {
      path: path ? `${path}.${name}` : name,
      schema: field,
      isRequired: required.includes(name),
    };
    const inner = settingsIn(field, setting.path);
    return inner.length > 0 && !field.description ? inner : [setting, ...inner];
  });
  return [
    ...own,
    ...anyOf.flatMap((choice) => settingsIn({ ...choice, required: [] }, path)),
    ...(isSchema(items) ? settingsIn(items, `${path}[]`) : []),
    ...(isSchema(entry) ? settingsIn(entry, `${path}.NAME`) : []),
  ];
}

/** By their headings: the hub's own, those of each block, and those of each type of connection. */
export async function settingsByHeading(): Promise<Map<string, Setting[]>> {
  const all = settingsIn(schemaOf(configFileWith(builtInProjectSettings)));
  const blockOf = ({ path }: Setting) => path.split(/[.[]/)[0];
  const sections = new Map<string, Setting[]>();
  for (const setting of all) {
    const block = blockOf(setting);
    const heading = block && all.filter((other) => blockOf(other) === block).length > 2 ? block : 'The hub';
    const path = setting.path.replace(`${heading}.NAME.`, '').replace(`${heading}[].`, '');
    sections.set(heading, [...(sections.get(heading) ?? []), { ...setting, path }]);
  }
  for (const [type, load] of Object.entries(adapters))
    sections.set(`type: ${type}`, settingsIn(schemaOf((await load()).default.settings)));
  return sections;
}

function rowOf({ path, schema, isRequired }: Setting): string[] {
  const usual = JSON.stringify(schema.default)?.replace(/^(\[\]|\{\})$|"/g, '');
  const choices = (isSchema(schema.items) ? schema.items : schema).enum?.map((value) => `\`${value}\``);
  return [
    `\`${path}\``,
    usual ? `\`${usual}\`` : isRequired ? 'required' : '',
    [schema.description, choices && `(${choices.join(', ')})`].filter(Boolean).join(' '),
  ];
}

export async function settingsAsMarkdown(): Promise<string> {
  const sections = [...(await settingsByHeading())].flatMap(([heading, settings]) => [
    `## ${heading}`,
    ...table(['Setting', 'Default', 'Meaning'], settings.map(rowOf)),
  ]);
  return page('Settings', 'the schemas', [INTRODUCTION, ...sections]);
}
