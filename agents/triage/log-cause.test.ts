import { expect, test } from 'vitest';
import { build, triage } from '../../test/support/triage.ts';

const commit = 'c'.repeat(40);
const OUT_OF_SYNC = 'npm error code EUSAGE\nnpm error Missing: left-pad@1.3.0 from lock file';

function triageOf(log, path) {
  const changes = [{ commit, subject: 'Change it', paths: [path] }];
  const answers = { build_details: () => ({ changes, failed_children: [] }) };
  return triage(build(2, { failures: [], log }), { answers });
}

test.each([
  ['new', OUT_OF_SYNC, 'package.json'],
  ['new', 'go: updates to go.mod needed', 'api/go.mod'],
  ['unknown', OUT_OF_SYNC, 'go.mod'],
  ['unknown', 'The deployment was not approved', 'package.json'],
  ['unknown', 'npm error network getaddrinfo ENOTFOUND regsitry.test', 'package-lock.json'],
  ['infrastructure', 'npm error 502 Bad Gateway - GET https://registry.test/a', 'package.json'],
])('the verdict is %s for %j under a change to %s, and the log is quoted', async (verdict, log, path) => {
  const report = await triageOf(log, path);
  expect(report.verdict).toBe(verdict);
  expect(report.evidence[0].code).toContain(log.split('\n').at(-1));
});
