import type { PendingApproval } from '../../schemas/api/approvals.ts';
import { ofKind } from '../../schemas/records.ts';
import { describeApproval } from '../terminal/approval.ts';
import { paint } from '../terminal/output.ts';
import type { Stage } from './stage.ts';

type FixScene = { approval: PendingApproval } | { left_out: string };

/** The story's end, which the visitor decides. It needs a sandbox. */
export async function tryFix({ askForFix, hub }: Stage, build: string): Promise<FixScene> {
  const { records, outcome } = await askForFix(build);
  const [approval] = (await hub.call<{ approvals: PendingApproval[] }>('GET', '/approvals')).approvals;
  if (approval) return { approval };
  const report = ofKind(records, 'report')[0]?.report;
  return { left_out: report?.summary ?? report?.title ?? `Its outcome is "${outcome}".` };
}

export function describeFix(scene: FixScene): string {
  if ('left_out' in scene) return `The fix is left out. ${scene.left_out}\n`;
  const caption =
    'Someone asks for a fix. It makes the tests pass in a sandbox, and waits for your approval.';
  return `${paint('bold', caption)}\n\n${describeApproval(scene.approval)}`;
}
