/** Writes the contracts as JSON Schema, for agents and tools in other languages, and the manual's reference pages. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { builtInProjectSettings } from '../../cli/adapters.ts';
import { configFileWith } from '../../schemas/config/index.ts';
import { Declaration, Grant } from '../../schemas/declaration.ts';
import { Envelope } from '../../schemas/envelope.ts';
import { Event } from '../../schemas/events.ts';
import { TraceRecord } from '../../schemas/records.ts';
import { Report } from '../../schemas/report.ts';
import { commandsAsMarkdown } from './commands.ts';
import { settingsAsMarkdown } from './settings.ts';
import { toolsAsJson, toolsAsMarkdown } from './tools.ts';

const contracts = {
  config: configFileWith(builtInProjectSettings),
  declaration: Declaration,
  envelope: Envelope,
  event: Event,
  grant: Grant,
  record: TraceRecord,
  report: Report,
};
const dir = new URL('../../schemas/json/', import.meta.url);

mkdirSync(dir, { recursive: true });
for (const [name, schema] of Object.entries(contracts)) {
  writeFileSync(
    new URL(`${name}.json`, dir),
    `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`,
  );
}
writeFileSync(new URL('tools.json', dir), `${JSON.stringify(toolsAsJson(), null, 2)}\n`);

const pages = {
  commands: commandsAsMarkdown(),
  settings: await settingsAsMarkdown(),
  tools: toolsAsMarkdown(),
};
for (const [name, text] of Object.entries(pages))
  writeFileSync(new URL(`../../docs/${name}.md`, import.meta.url), text);
