import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Peer } from '../../bus/peer.ts';
import { Declaration } from '../../schemas/declaration.ts';
import { Refused, UsageError } from '../../schemas/errors.ts';
import { EventType } from '../../schemas/events.ts';
import { parseOr } from '../../schemas/parse.ts';
import { PROTOCOL } from '../../schemas/version.ts';

const Meta = z.object({
  'signalbox/handles': z.array(EventType).default([]),
  'signalbox/needs': z.array(z.string()).optional(),
  'signalbox/constraints': Declaration.shape.constraints.default({}),
  'signalbox/protocol': z.int().default(PROTOCOL),
});

export interface Mapping {
  name: string;
  /** By event type, from the routes. */
  tools: Partial<Record<EventType, string>>;
  /** What a server needs that declares nothing. */
  grant?: string[];
}

/** What an MCP server's tools say of it as an agent. */
export function offerOf(peer: Pick<Peer, 'tools' | 'version'>, { name, tools: mapped, grant = [] }: Mapping) {
  const tools = peer.tools.map((tool) => ({
    tool,
    meta: parseOr(
      Meta,
      tool._meta ?? {},
      (problems) => new UsageError(`in the _meta of "${tool.name}", ${problems}`),
    ),
  }));
  const choices = `it has ${tools.map(({ tool }) => tool.name).join(', ') || 'none'}`;
  const named = (wanted: string | undefined) => peer.tools.find((tool) => tool.name === wanted);
  for (const wanted of Object.values(mapped))
    if (!named(wanted)) throw new UsageError(`a route names the tool "${wanted}", but ${choices}`);

  const metas = tools.map(({ meta }) => meta);
  const needs = metas.flatMap((meta) => meta['signalbox/needs'] ?? []);
  const constraints = metas.map((meta) => meta['signalbox/constraints']);
  const requires = constraints.flatMap((each) => each.requires ?? []);
  const main = tools.find(({ meta }) => meta['signalbox/handles'].length > 0) ?? tools[0];
  const declaration: Declaration = {
    name,
    version: peer.version,
    protocol: metas.map((meta) => meta['signalbox/protocol']).find((each) => each !== PROTOCOL) ?? PROTOCOL,
    description: main?.tool.description,
    handles: [...new Set(metas.flatMap((meta) => meta['signalbox/handles']))],
    needs: metas.some((meta) => meta['signalbox/needs']) ? [...new Set(needs)] : grant,
    constraints: Object.assign({}, ...constraints, requires.length > 0 && { requires }),
  };

  function toolFor(type: EventType): Tool {
    const tool =
      named(mapped[type]) ??
      tools.find(({ meta }) => meta['signalbox/handles'].includes(type))?.tool ??
      (tools.length === 1 ? main?.tool : named(type));
    if (!tool)
      throw new Refused(`no tool of ${name} declares ${type}; name one as the route's "tool" (${choices})`);
    return tool;
  }
  return { declaration, toolFor };
}
