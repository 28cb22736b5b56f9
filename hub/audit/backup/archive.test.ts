import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refused } from '../../../schemas/errors.ts';
import { scratchDir } from '../../../test/support/scratch.ts';
import { inspect, toLines } from './archive.ts';

async function* parts(failure?: Error): AsyncIterable<any> {
  yield { kind: 'signalbox backup', format: 1, time: '2030-01-01T00:00:00.000Z', wrapped_root: 'AAAA' };
  yield { kind: 'stream', config: { name: 'SIGNALBOX_EVENTS' }, state: { messages: 3 } };
  yield { kind: 'chunk', base64: 'AAECAwQF' };
  if (failure) throw failure;
}

function inspecting(dir: string, content: string | Buffer) {
  writeFileSync(join(dir, 'backup'), content);
  return inspect(join(dir, 'backup'));
}

test('a whole backup is read, also after its line ends became CRLF', async () => {
  const whole = await text(toLines(parts()));
  for (const content of [whole, whole.replaceAll('\n', '\r\n')])
    expect((await inspecting(scratchDir(), content)).streams).toEqual({ SIGNALBOX_EVENTS: 3 });
});

test('any cut, and any changed bit, is refused', async () => {
  const dir = scratchDir();
  const whole = Buffer.from(await text(toLines(parts())));
  const property = fc.asyncProperty(fc.nat(whole.length - 2), fc.nat(7), async (place, bit) => {
    await expect(inspecting(dir, whole.subarray(0, place))).rejects.toThrow(Refused);
    const changed = Buffer.from(whole);
    changed[place] ^= 1 << bit;
    await expect(inspecting(dir, changed)).rejects.toThrow(Refused);
  });
  await fc.assert(property, { seed: 1 });
});

test('a failure in the hub reaches the reader with its reason', async () => {
  const broken = await text(toLines(parts(new Error('NATS fell silent'))));
  await expect(inspecting(scratchDir(), broken)).rejects.toThrow('The backup failed: NATS fell silent');
});
