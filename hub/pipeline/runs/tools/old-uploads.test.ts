import { expect, test } from 'vitest';
import { translateUpload } from '../../../../adapters/jenkins/upload.ts';
import { redactor } from '../../../policy/redact.ts';
import { uploadReader } from './old-uploads.ts';

const connections = new Map([['ci', { receiver: { translate: translateUpload } }]]);
const read = uploadReader(() => ({ connections, redact: redactor([]) }) as any);
const stored = (body: string, connection = 'ci'): any => ({
  connection,
  endpoint: 'junit',
  headers: {},
  query: { job: 'shop', build: '1' },
  body,
  encoding: 'utf8',
});
const REPORT =
  '<testsuite><testcase classname="Cart" name="a"/><testcase classname="Cart" name="b"><skipped/></testcase></testsuite>';

test('a stored upload still says what passed and what was skipped', async () => {
  expect(await read(stored(REPORT))).toEqual([
    { class_name: 'Cart', passed: ['a'], failed: [], skipped: ['b'] },
  ]);
});

test('one that can no longer be read says nothing', async () => {
  expect([await read(stored('<html/>')), await read(stored(REPORT, 'gone'))]).toEqual([undefined, undefined]);
});
