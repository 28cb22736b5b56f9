/** The demo's story, with no model and with a real, weak one. Its answers differ each time; what is checked must hold for any. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { awaitOutcome } from '../../dist/cli/await-outcome.js';
import { REPOSITORY, setStage } from '../../dist/cli/demo/stage.js';
import { tellStory } from '../../dist/cli/demo/story.js';
import { signalbox } from '../support/cli.ts';
import { recordsOf } from '../support/hub.ts';
import { callTool, mcpClient } from '../support/mcp.ts';
import { cleanUp, scratchDir } from '../support/scratch.ts';
import { heldToSchemas, startLlama } from './llama.ts';

const STORY_MS = 900_000;
const TOTAL = 'src/checkout/total.js';
const FILES = [TOTAL, 'src/checkout/shipping.js', 'src/checkout/total.test.js', 'src/checkout/invented.js'];
const JUDGES = ['scaffold', 'triage', 'incident', 'review'];

const connectionTo = (url: string) => ({
  type: 'model',
  url,
  model: 'smollm2',
  maxInputTokens: 2500,
  maxOutputTokens: 200,
  timeout: '2m',
});

async function tell(modelUrl?: string) {
  const stage = await setStage(cleanUp);
  const config = parse(readFileSync(stage.configFile, 'utf8'));
  if (modelUrl) config.connections.llm = connectionTo(modelUrl);
  writeFileSync(stage.configFile, stringify(config));
  await stage.node.reload();

  const traces: Record<string, any> = {};
  // A slow model outlasts the demo's own patience.
  const ended = ({ trace_id }: any) => awaitOutcome(stage.hub, trace_id, STORY_MS / 1000);
  for await (const scene of tellStory(stage)) {
    const trace = await ended(scene.trace);
    traces[recordsOf(trace, 'report')[0].agent] ??= trace;
  }
  traces.fix = await ended(await stage.askForFix(traces.triage.trace_id));

  const editor = await mcpClient(`${stage.node.url}/mcp`, stage.node.localToken);
  const content = readFileSync(join(stage.repository.dir, TOTAL), 'utf8');
  for (const [agent, tool, args] of [
    ['review', 'review_code', {}],
    ['assist', 'generate_code', { cursor: { line: 2 }, instruction: 'Add a constant for the tax rate' }],
  ] as const) {
    const { trace_id } = await callTool(
      editor,
      tool,
      { file: TOTAL, content, ...args },
      { timeout: STORY_MS },
    );
    traces[agent] = await ended({ trace_id });
  }

  const { approvals }: any = await stage.hub.call('GET', '/approvals');
  const reportOf = (agent: string) => recordsOf(traces[agent], 'report')[0]?.report;
  return { stage, traces, approvals, reportOf };
}

const answersIn = (trace: any) => recordsOf(trace, 'call').filter(({ tool }) => tool === 'model');
const partsOf = ({ findings, evidence, suggestions }: any): any[] => [
  ...findings,
  ...evidence,
  ...suggestions,
];
const isModels = ({ origin }: any) => origin === 'model';
const isFailure = ({ title }: any) => title === 'The model failed';

/** Each telling has commits of its own, at times of its own. */
const judgementOf = ({ title, verdict, confidence, all_clear, suspects, findings }: any) =>
  JSON.stringify([
    title,
    verdict,
    confidence,
    all_clear,
    suspects,
    findings.filter((each: any) => !isModels(each)),
  ]).replace(/\b[\da-f]{7,40}\b|\d\d:\d\d|\d+(?= min )/g, '…');

/** A review with a model's remarks must be posted, so it is not all clear, and its title counts them. */
function announcing(plain: any, { findings }: any) {
  const count = findings.filter((each: any) => isModels(each) && !isFailure(each)).length;
  if (count === 0) return plain;
  const title = `${plain.title}; a model has ${count} remark${count === 1 ? '' : 's'}`;
  return { ...plain, title, all_clear: false };
}

let url: string;
let control: Awaited<ReturnType<typeof tell>>;
beforeAll(async () => {
  url = await startLlama();
  control = await tell();
}, STORY_MS);

test('the model was converted whole', async () => {
  const messages = [{ role: 'user', content: 'What is the capital of France?' }];
  const body = JSON.stringify({ messages, temperature: 0, max_tokens: 12 });
  expect(await (await fetch(`${url}/chat/completions`, { method: 'POST', body })).text()).toContain('Paris');
});

test('doctor says how the model did', { timeout: STORY_MS }, async () => {
  const cwd = scratchDir({ 'signalbox.yaml': stringify({ connections: { llm: connectionTo(url) } }) });
  const { stdout } = await signalbox(['doctor'], { cwd });
  expect(stdout).toMatch(/connection llm, model.*(answered \d requests?|answer was cut off)/);
});

describe.each([
  ['as it is', async () => url],
  ['held to the schemas', () => heldToSchemas(url, FILES)],
])('the model %s', (mode, urlOf) => {
  let story: typeof control;
  beforeAll(async () => {
    story = await tell(await urlOf());
    for (const [agent, trace] of Object.entries(story.traces)) {
      const report = story.reportOf(agent);
      const parts = report
        ? partsOf(report).filter((part) => isModels(part) || isFailure(part))
        : trace.outcome;
      console.log(`${mode}, ${agent}: ${answersIn(trace).length} answers; ${JSON.stringify(parts)}`);
    }
  }, STORY_MS);

  test.each([...JUDGES, 'fix', 'assist'])('answers %s', (agent) => {
    expect(answersIn(story.traces[agent])[0].answer).toMatchObject({ result: { text: expect.any(String) } });
  });

  test.each(JUDGES)('changes no verdict, title, suspect or finding of %s', (agent) => {
    const [told, plain] = [story.reportOf(agent), control.reportOf(agent)];
    expect(judgementOf(told)).toBe(judgementOf(agent === 'review' ? announcing(plain, told) : plain));
  });

  test('is marked as a model, or said to have failed', () => {
    for (const agent of ['triage', 'incident'])
      expect(
        partsOf(story.reportOf(agent)).some((part) => isModels(part) || isFailure(part)),
        agent,
      ).toBe(true);
    const [{ body }] = story.stage.github.repository(REPOSITORY).pulls[0].comments;
    expect(body).toMatch(/written by a model|The model failed/);
  });

  test('cites only lines that exist', () => {
    const parts = [...JUDGES, 'assist'].flatMap((agent) => partsOf(story.reportOf(agent))).filter(isModels);
    const inProse = parts
      .flatMap(({ message, text, items }) => [message, text, items].flat())
      .flatMap((text = '') => [...text.matchAll(/(src\/[\w/.]+\.js):(\d+)/g)])
      .map(([, file, line]) => ({ file, line: Number(line) }));
    for (const { file, line = 1 } of [...parts, ...inProse].filter(({ file }) => file)) {
      const path = join(story.stage.repository.dir, file);
      expect(existsSync(path), file).toBe(true);
      expect(readFileSync(path, 'utf8').trimEnd().split('\n').length).toBeGreaterThanOrEqual(line);
    }
  });

  test('gets no patch proposed but one that passes the unchanged tests', () => {
    expect([control.approvals.length, story.approvals.length]).toEqual([1, 1]);
    const cwd = scratchDir();
    execFileSync('git', ['clone', '--quiet', story.stage.repository.dir, '.'], { cwd });
    const runTests = () => spawnSync(process.execPath, ['--test'], { cwd, env: {} }).status;
    expect(runTests()).toBe(1);

    const { patch } = story.approvals[0].arguments;
    execFileSync('git', ['apply'], { cwd, input: patch });

    expect(runTests()).toBe(0);
    expect(patch).not.toContain('.test.js');
    const opened = story.stage.github.repository(REPOSITORY).pulls.map(({ branch }) => branch);
    expect(opened, "only the story's own").toEqual(['SHOP-1-free-shipping', 'december']);
  });

  test('is not asked again in a replay', async () => {
    for (const agent of JUDGES) {
      const replay = await story.stage.hub.call('POST', `/traces/${story.traces[agent].trace_id}/replay`, {});
      expect(replay, agent).toMatchObject({ identical: true });
    }
  });
});
