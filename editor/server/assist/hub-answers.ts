import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { PendingApproval } from '../../../schemas/api/approvals.ts';
import type { TraceSteps } from '../../../schemas/api/console.ts';
import { Refused } from '../../../schemas/errors.ts';
import { TraceId } from '../../../schemas/names.ts';
import { Report } from '../../../schemas/report.ts';
import type { HubSession } from '../hub/session.ts';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

export const Answer = Report.extend({ trace_id: TraceId });
export type Answer = z.infer<typeof Answer>;

const ToolReply = z.union([
  z.object({ error: z.object({ message: z.string() }) }),
  z.object({
    result: z.object({
      isError: z.boolean().optional(),
      content: z.array(z.object({ text: z.string() })),
      structuredContent: z.unknown().optional(),
    }),
  }),
]);

/** The hub keeps no MCP session, so a call is one request, and closing it stops the agent. */
export async function callTool(
  hub: HubSession,
  name: string,
  args: object,
  signal: AbortSignal,
): Promise<Answer> {
  const call = { jsonrpc: '2.0', id: randomUUID(), method: 'tools/call', params: { name, arguments: args } };
  const reply = ToolReply.parse(await json(await (await hub.api()).request('POST', '/mcp', call, signal)));
  if ('error' in reply) throw new Refused(reply.error.message);
  const { isError, content, structuredContent } = reply.result;
  if (isError) throw new Refused(content.map(({ text }) => text).join('\n'));
  return Answer.parse(structuredContent);
}

const WithPatch = z.object({ patch: z.string() });

/** A fix that waits to open its pull request has its patch already. */
async function whileWaiting(hub: HubSession, trace_id: string): Promise<Answer | undefined> {
  const { approvals } = await hub.call<{ approvals: PendingApproval[] }>('GET', '/approvals');
  const waiting = approvals.find((each) => each.trace_id === trace_id);
  if (!waiting) return undefined;
  const content = waiting.tool === 'propose_change' && WithPatch.safeParse(waiting.arguments).data?.patch;
  return Answer.parse({
    trace_id,
    title: `${content ? 'The pull request for this patch' : 'The agent'} waits for approval in the console`,
    summary: waiting.reason,
    suggestions: content ? [{ type: 'diff_patch', content }] : [],
  });
}

async function answerIn(hub: HubSession, trace_id: string): Promise<Answer | undefined> {
  const path = `/traces/${encodeURIComponent(trace_id)}/steps`;
  const { outcome, reports, steps } = await hub.call<TraceSteps>('GET', path);
  if (outcome === 'pending') return undefined;
  if (outcome === 'waiting') return whileWaiting(hub, trace_id);
  const last = reports.at(-1)?.report ?? { title: 'There is no report', summary: steps.at(-1)?.summary };
  return Answer.parse({ trace_id, ...last });
}

export async function awaitAnswer(hub: HubSession, trace_id: string, signal: AbortSignal): Promise<Answer> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.2, LONGEST_PAUSE_MS)) {
    const answer = await answerIn(hub, trace_id);
    if (answer) return answer;
    await sleep(pause, undefined, { signal });
  }
}
