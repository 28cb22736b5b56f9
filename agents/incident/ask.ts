import type { ToolArguments, ToolName, ToolResult } from '../../schemas/tools/index.ts';
import type { Hub } from '../kit/agent.ts';

export type Ask = <Name extends ToolName>(
  tool: Name,
  args: ToolArguments<Name>,
) => Promise<ToolResult<Name> | undefined>;

/**
 * An outage may well take Prometheus or the forge with it. A report that says what it lacks serves
 * whoever is on call better than a retry, so even a temporary failure is only missing evidence.
 * The alerts of one notification need much the same evidence, so each question is put once.
 */
export function asker(hub: Pick<Hub, 'has' | 'call' | 'signal'>): Ask {
  const answers = new Map<string, Promise<unknown>>();
  return <Name extends ToolName>(tool: Name, args: ToolArguments<Name>) => {
    if (!hub.has(tool)) return Promise.resolve(undefined);
    const question = JSON.stringify([tool, args]);
    const answer = answers.get(question) ?? hub.call(tool, args).catch(() => hub.signal.throwIfAborted());
    answers.set(question, answer);
    return answer as Promise<ToolResult<Name> | undefined>;
  };
}
