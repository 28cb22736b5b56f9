import { renderPlain } from '../../adapters/kit/markup/plain.ts';
import { describeAddress } from '../../schemas/address.ts';
import { ofKind } from '../../schemas/records.ts';
import type { Report } from '../../schemas/report.ts';
import { composeReport } from '../../text/compose.ts';
import { paint, print } from '../terminal/output.ts';
import { timeline } from '../terminal/timeline.ts';
import { describeFix, tryFix } from './fix-scene.ts';
import { type Stage, setStage } from './stage.ts';
import { type Scene, tellStory } from './story.ts';

export interface DemoOptions {
  once?: boolean;
  json?: boolean;
}

function replyOf({ caption, trace }: Scene) {
  const reports = ofKind(trace.records, 'report');
  const [{ agent, report } = {}] = reports;
  const [delivery] = ofKind(trace.records, 'delivery');
  if (!report || !delivery) throw new Error(`The demo got no reply.\n\n${timeline(trace)}`);
  const place = delivery.address.kind === 'topic' ? 'a new ticket' : describeAddress(delivery.address);
  const proof = reports.find((each) => each.agent === 'prove')?.report;
  return { caption, trace_id: trace.trace_id, agent, place, report, proof };
}

type Reply = ReturnType<typeof replyOf>;

const quoted = (report: Report): string =>
  renderPlain(composeReport(report)).replace(/^/gm, paint('dim', '│ '));

function describe({ caption, trace_id, agent, place, report, proof }: Reply): string {
  const heading = `${paint('bold', caption)}\n${paint('dim', `${agent} answers in ${place} · trace ${trace_id}`)}`;
  const edit = proof ? [paint('dim', 'prove then edits that comment'), quoted(proof)] : [];
  return `${[heading, quoted(report), ...edit].join('\n\n')}\n`;
}

async function invitation({ node, configFile }: Stage, trace: string): Promise<string> {
  const command = (words: string) => `  npx signalbox ${words} --config ${configFile}`;
  return [
    paint('bold', `Open the console: ${await node.parts.access.loginLink(node.url)}`),
    '',
    'The hub runs until you press Ctrl-C. In another terminal, try:',
    ...[
      `trace show ${trace}`,
      `trace replay ${trace}`,
      `trace chain ${trace}`,
      'approvals list',
      'audit verify',
    ].map(command),
  ].join('\n');
}

export async function runDemo(options: DemoOptions, stopped: Promise<unknown>): Promise<void> {
  const endings: (() => unknown)[] = [];
  try {
    const stage = await setStage((end) => endings.unshift(end));
    const replies: Reply[] = [];
    for await (const scene of tellStory(stage)) {
      const reply = replyOf(scene);
      replies.push(reply);
      if (!options.json) console.log(describe(reply));
    }

    const traceOf = (agent: string) => replies.find((reply) => reply.agent === agent)?.trace_id ?? '';
    const fix = await tryFix(stage, traceOf('triage'));
    print(options, { replies, fix }, () => describeFix(fix));

    if (!options.json && !options.once) console.log(await invitation(stage, traceOf('incident')));
    if (!options.once) await stopped;
  } finally {
    for (const end of endings) await end();
  }
}
