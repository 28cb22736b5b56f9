import type { PendingApproval } from '../../schemas/api/approvals.ts';
import { paint, shortTime } from './output.ts';

/** Nothing in what is approved may be invisible, so control and direction characters are spelled out. */
const visible = (text: string) =>
  text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export function describeApproval(approval: PendingApproval): string {
  const { id, agent, tool, project = 'no project', trace_id, expires, reason } = approval;
  const values = Object.entries(approval.arguments ?? {}).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return text.includes('\n') ? `  ${name}:\n${text.replace(/^/gm, '    ')}` : `  ${name}: ${text}`;
  });
  const heading = paint('bold', `${id}  ${agent} asks to call ${tool} in ${project}`);
  return `${heading}\n${visible([`  ${reason}`, `  trace ${trace_id}, expires ${shortTime(expires)}`, ...values].join('\n'))}`;
}
