import type { Evidence } from '../../schemas/report.ts';
import { clip } from '../../text/wording.ts';
import type { Hub } from '../kit/agent.ts';
import { tryCall } from '../kit/try-call.ts';
import type { Cause } from './cause.ts';
import { code } from './names.ts';

const CONTEXT_LINES = 2;
const LINE_CHARS = 160;

/** The innermost place in the repository that has a line. */
export const placeOf = ({ frames }: Cause) => frames.find(({ line }) => line) ?? frames[0];

/** The lines around the place where it failed. */
export async function readSource(cause: Cause, hub: Hub): Promise<Evidence | undefined> {
  const { path, line } = placeOf(cause) ?? {};
  if (!path || !line) return undefined;
  const first = Math.max(1, line - CONTEXT_LINES);
  const last = line + CONTEXT_LINES;
  const file = await tryCall(hub, 'read_file', { path, start_line: first, end_line: last });
  if (!file || line > file.total_lines) return undefined;

  const lines = file.text
    .trimEnd()
    .split('\n')
    .map((text, index) => {
      const number = first + index;
      const gutter = `${number === line ? '>' : ' '} ${String(number).padStart(String(last).length)}`;
      return clip(`${gutter} | ${text}`.trimEnd(), LINE_CHARS);
    });
  return { title: code(`${path}:${line}`), origin: 'repository', code: lines.join('\n') };
}
