import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { signalbox } from '../../test/support/cli.ts';
import { scratchDir } from '../../test/support/scratch.ts';
import { readSnapshot } from '../snapshot-file.ts';

const points = [1, 1.1, 0.9, 1, 1, 9, 9, 9].map((value, minute) => [minute * 60, value]);
const SNAPSHOT = {
  alert: { service: 'front', time: 300 },
  series: [{ service: 'cart', metric: 'cpu', points }],
};
const json = JSON.stringify(SNAPSHOT);
const read = (content) => readSnapshot(`${scratchDir({ file: content })}/file`);

test('ranks every service of a snapshot', async () => {
  expect((await signalbox(['diagnose', '--json', '-'], { input: json })).json).toMatchObject({
    verdict: 'likely',
    services: [
      { service: 'cart', reasons: ['cpu rises from 1 to 9'] },
      { service: 'front', reasons: [] },
    ],
  });
});

test('exits with 2 on what is no snapshot, and names the field', async () => {
  expect(await signalbox(['diagnose', '--json', '-'], { input: '{"series":[]}' })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('alert'),
  });
});

test('reads a file however it was saved, without its gaps', async () => {
  const gaps = json.replace('[[0,1]', '[[30, NaN],[20,null],[10,"NaN"],[0,"1"]');
  for (const content of [gzipSync(json), `\ufeff${json}\r\n`, Buffer.from(`\ufeff${json}`, 'utf16le'), gaps])
    expect(await read(content)).toEqual(SNAPSHOT);
  await expect(read(json.replace('300}', '1700000000000}'))).rejects.toThrow('epoch seconds');
});
