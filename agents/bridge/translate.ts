import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { failureOf, textOf } from '../../bus/mcp.ts';
import { Refused } from '../../schemas/errors.ts';
import type { Event } from '../../schemas/events.ts';
import { oneLine } from '../../text/wording.ts';

const Titled = z.looseObject({ title: z.string() });
const TextParameter = z.object({ type: z.literal('string') });

/** `{ event }`, unless the tool asks for some of the event's fields by name instead. */
export function argumentsFor(
  { inputSchema: { properties = {} } }: Tool,
  event: Event,
): Record<string, unknown> {
  if ('event' in properties)
    return { event: TextParameter.safeParse(properties.event).success ? JSON.stringify(event) : event };
  const fields = Object.entries(event).filter(([name]) => name in properties);
  return fields.length > 0 ? Object.fromEntries(fields) : { event };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An object with a title, as structure or as JSON text; or else plain text, whose first line is the title. */
export function reportIn(answer: CallToolResult): unknown {
  if (answer.isError) throw failureOf(answer);
  const text = textOf(answer).replace(/\r\n/g, '\n').trim();
  const report = Titled.safeParse(answer.structuredContent).data ?? Titled.safeParse(jsonIn(text)).data;
  if (report) return report;
  if (!text) throw new Refused('the agent answered with neither text nor a report that has a title');

  const [first = ''] = text.split('\n', 1);
  const title = oneLine(first);
  const summary = title === first.trim() ? text.slice(first.length).trim() : text;
  return { title, summary: summary || undefined };
}
