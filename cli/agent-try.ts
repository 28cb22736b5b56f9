import { Console } from 'node:console';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { type LoadedAgent, loadAgent } from '../agents/kit/load.ts';
import { checkReport, completeEvent, offlineHub } from '../agents/kit/testing.ts';
import { redactor } from '../hub/policy/redact.ts';
import { messageOf, Refused, UsageError } from '../schemas/errors.ts';
import type { Event } from '../schemas/events.ts';
import { now } from '../schemas/records.ts';
import type { Report } from '../schemas/report.ts';
import { repositoryTools } from '../schemas/tools/repository.ts';
import { decode } from '../text/decode.ts';
import { kitLog } from '../text/log.ts';
import { localHub } from '../workspace/git/local.ts';
import { adapters } from './adapters.ts';
import { bridgeSettings, requireOneSource, type SourceOptions } from './agent-source.ts';

export interface TryOptions extends SourceOptions {
  header?: string[];
  tool?: string;
  repo?: string;
  answers?: string;
}

const redact = redactor([]);

const bytesOf = (file: string) =>
  readFile(file).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  });

/** `sender` is a connection's type, with the rest of its webhook's address. */
async function eventIn(sender: string, file: string, headers: string[] = []): Promise<Event> {
  const { pathname, searchParams } = new URL(sender, 'hooks:/');
  const [, type = '', endpoint] = pathname.split('/');
  const adapter = Object.hasOwn(adapters, type) ? (await adapters[type]?.())?.default : undefined;
  const settings = adapter?.settings.safeParse({});
  const receiver = settings?.success
    ? adapter?.connect(settings.data, { name: type, log: kitLog({ connection: type }) }).receiver
    : undefined;
  if (!receiver)
    throw new UsageError(`"${type}" sends no webhooks. Name a connection's type, such as prometheus.`);

  const fields = headers.map((header): [string, string] => {
    const [name = '', ...value] = header.split(':');
    return [name.toLowerCase(), value.join(':').trim()];
  });
  const translation = await receiver.translate({
    endpoint,
    headers: Object.fromEntries(fields),
    query: Object.fromEntries(searchParams),
    body: await bytesOf(file),
  });
  if ('event' in translation)
    return redact(completeEvent({ ...translation.event, timestamp: translation.event.timestamp ?? now() }));
  throw new Refused(
    `No agent would get this: ${'ignored' in translation ? translation.ignored : 'it is a command'}.`,
  );
}

async function answersOf({ repo, answers }: TryOptions): Promise<Record<string, unknown>> {
  const all: Record<string, unknown> = { clock: () => ({ now: now() }), history: { entries: [] } };
  all.project = { has_repository: repo !== undefined, services: {}, known_causes: [] };
  if (repo) {
    const local: { call(tool: string, args: unknown): Promise<unknown> } = localHub(repo);
    for (const tool of Object.keys(repositoryTools))
      all[tool] = async (args: unknown) => redact(await local.call(tool, args));
  }
  if (!answers) return all;
  const bytes = await bytesOf(answers);
  try {
    return { ...all, ...z.record(z.string(), z.unknown()).parse(JSON.parse(decode(bytes))) };
  } catch {
    throw new UsageError(`${answers} must hold a JSON object in UTF-8: for each tool, its result.`);
  }
}

async function open(
  options: TryOptions,
  { type }: Event,
): Promise<LoadedAgent & { close?(): Promise<void> }> {
  if (!options.module) {
    const { openBridge } = await import('../agents/bridge/bridge.ts');
    return openBridge(
      bridgeSettings(options, { name: 'agent', tools: options.tool ? { [type]: options.tool } : {} }),
    );
  }
  // What the agent prints must not end up among the command's data.
  globalThis.console = new Console(process.stderr);
  const agent = await loadAgent(resolve(options.module));
  const { handles } = agent.declaration;
  if (!handles.includes(type))
    console.error(`This is a ${type} event, and the agent handles ${handles.join(', ')}.`);
  return agent;
}

/** Runs an agent on a saved webhook, with no hub and no config. */
export async function tryAgent(
  sender: string,
  file: string,
  options: TryOptions,
): Promise<{ event: Event; report: Report }> {
  requireOneSource(options);
  const [event, answers] = await Promise.all([eventIn(sender, file, options.header), answersOf(options)]);
  const agent = await open(options, event);
  try {
    return {
      event,
      report: redact(checkReport(await agent.run(event, offlineHub(agent.declaration.needs, answers)))),
    };
  } finally {
    await agent.close?.();
  }
}
