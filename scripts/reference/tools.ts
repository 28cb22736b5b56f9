import type { ToolContract } from '../../schemas/tools/contract.ts';
import { tools } from '../../schemas/tools/index.ts';
import { page, table } from './markdown.ts';
import { type Schema, schemaOf } from './schema.ts';

const contracts = Object.entries<ToolContract>(tools).sort(([a], [b]) => (a < b ? -1 : 1));

const INTRODUCTION = `What an agent can list in \`needs\` and [call](own-agents.md#on-the-kit). A field with \`?\` may be missing.
\`schemas/json/tools.json\` has every nested field and bound. [Mounts](mounts.md) and [adapters](own-adapters.md#tools) add more.`;

/** Each tool as MCP would list it. */
export const toolsAsJson = (): object[] =>
  contracts.map(([name, { description, input, output }]) => ({
    name,
    description,
    inputSchema: schemaOf(input, 'input'),
    outputSchema: schemaOf(output, 'output'),
  }));

const fieldsOf = ({ properties = {}, required = [] }: Schema) =>
  Object.entries(properties).map(([name, field]) => ({
    name: required.includes(name) ? name : `${name}?`,
    field: typeof field === 'boolean' ? {} : field,
  }));

function typeOf(schema: unknown): string {
  if (typeof schema !== 'object' || schema === null) return 'any';
  const field: Schema = { ...schema };
  const choices = field.anyOf ?? field.oneOf;
  if (choices) return choices.map(typeOf).join(' or ');
  if (field.enum || field.const !== undefined)
    return (field.enum ?? [field.const]).map((value) => `\`${value}\``).join(' or ');
  if (field.prefixItems) return `[${field.prefixItems.map(typeOf).join(', ')}]`;
  if (field.type === 'array') return `list of ${typeOf(field.items)}`;
  if (!field.properties) return String(field.type ?? 'any');
  return `\`{ ${fieldsOf(field)
    .map(({ name }) => name)
    .join(', ')} }\``;
}

function tableOf(heading: string, schema: Schema): string[] {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.flatMap((choice, index) => tableOf(index === 0 ? heading : 'Or', choice));
  const rows = fieldsOf(schema).map(({ name, field }) => {
    const usual = 'default' in field ? ` (\`${JSON.stringify(field.default)}\` unless set)` : '';
    return [`\`${name}\``, typeOf(field) + (heading === 'Argument' ? usual : ''), field.description ?? ''];
  });
  return table([heading, 'Type', 'Meaning'], rows);
}

function sectionOf([name, contract]: [string, ToolContract]): string[] {
  const notes = [
    contract.description,
    contract.writes && 'It changes something outside the hub.',
    contract.runsCode && "It runs the repository's code.",
    (contract.writes || contract.approval) && 'A person may have to approve the call.',
  ];
  return [
    `## ${name}`,
    notes.filter(Boolean).join(' '),
    ...tableOf('Argument', schemaOf(contract.input, 'input')),
    ...tableOf('Result', schemaOf(contract.output, 'output')),
  ];
}

export const toolsAsMarkdown = (): string =>
  page('Tools', 'schemas/tools/', [INTRODUCTION, ...contracts.flatMap(sectionOf)]);
