import { renderPlain } from '../../adapters/kit/markup/plain.ts';
import { describeAddress } from '../../schemas/address.ts';
import { ofKind } from '../../schemas/records.ts';
import { composeReport } from '../../text/compose.ts';
import { paint, print } from '../terminal/output.ts';
import { timeline } from '../terminal/timeline.ts';
import { describeFix, tryFix } from './fix-scene.ts';
import { type Stage, setStage } from './stage.ts';
import { complaintsAt, type Scene, tellStory } from './story.ts';

export interface DemoOptions {
  once?: boolean;
  json?: boolean;
}

function replyOf({ caption, trace }: Scene) {
  const [{ agent, report } = {}] = ofKind(trace.records, 'report');
  const [delivery] = ofKind(trace.records, 'delivery');
  if (!report || !delivery) throw new Error(`The demo got no reply.\n\n${timeline(trace)}`);
  const place = delivery.address.kind === 'topic' ? 'a new ticket' : describeAddress(delivery.address);
  return { caption, trace_id: trace.trace_id, agent, place, report };
}

function describe({ caption, trace_id, agent, place, report }: ReturnType<typeof replyOf>): string {
  const text = renderPlain(composeReport(report)).replace(/^/gm, paint('dim', '│ '));
  return `${paint('bold', caption)}\n${paint('dim', `${agent} answers in ${place} · trace ${trace_id}`)}\n\n${text}\n`;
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
    const stage = await setStage(complaintsAt, (end) => endings.unshift(end));
    const replies = [];
    for await (const scene of tellStory(stage)) {
      const reply = replyOf(scene);
      replies.push(reply);
      if (!options.json) console.log(describe(reply));
    }

    const fix = await tryFix(stage, replies.find(({ agent }) => agent === 'triage')?.trace_id ?? '');
    print(options, { replies, fix }, () => describeFix(fix));

    if (!options.json && !options.once) console.log(await invitation(stage, replies.at(-1)?.trace_id ?? ''));
    if (!options.once) await stopped;
  } finally {
    for (const end of endings) await end();
  }
}
