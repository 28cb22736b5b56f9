import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signalbox } from '../support/cli.ts';
import { scratchDir } from '../support/scratch.ts';

test('the demo finds the file for the issue, the commit behind the red build and the alert, and the flake', async () => {
  const { status, json } = await signalbox(['demo', '--once', '--json'], { cwd: scratchDir() });

  expect(status).toBe(0);
  const [scaffold, triage, incident, flake] = json.replies;
  expect(scaffold).toMatchObject({
    agent: 'scaffold',
    place: 'SHOP-1',
    trace_id: expect.stringMatching(/^[0-9a-f]{32}$/),
  });
  expect(JSON.stringify(scaffold.report)).toContain('src/checkout/shipping.js');
  expect(triage).toMatchObject({ agent: 'triage', place: 'acme/shop#1', report: { verdict: 'new' } });
  expect(triage.report.suggestions[0].content).toContain(
    '+  const discount = Math.round((subtotal * percentOff) / 100);',
  );
  expect(incident).toMatchObject({ agent: 'incident', place: 'a new ticket' });
  expect(incident.report.suspects[0].commit).toBe(triage.report.suspects[0].commit);
  expect(incident.report.title).toMatch(/on storefront: likely caused by the deployment of checkout/);
  expect(flake).toMatchObject({ agent: 'triage', place: 'acme/shop#2', report: { verdict: 'flaky' } });
}, 300_000);

test('with no sandbox, the demo still shows its four replies, and says why the fix is left out', async () => {
  const bin = scratchDir();
  symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const { status, stdout } = await signalbox(['demo', '--once'], { cwd: scratchDir(), env: { PATH: bin } });

  expect(status).toBe(0);
  expect(stdout.match(/ answers in /g)).toHaveLength(4);
  expect(stdout).not.toContain('Proved');
  expect(stdout).toMatch(/^The fix is left out\. .*there is no sandbox.*bubblewrap.*$/m);
}, 300_000);
