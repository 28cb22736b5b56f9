import assert from 'node:assert/strict';
import { BadInput, messageOf } from '../../../schemas/errors.ts';
import type { Receiver, Translation, Webhook } from '../../../schemas/ports/receive.ts';
import { faultInTranslation } from './translation.ts';

const NONSENSE = ['', 'null', '[]', '{}', '"text"', '<html>', '\xff\xfe\x00'];

const identityOf = (translation: Translation) =>
  'identity' in translation ? translation.identity : undefined;

async function translate(receiver: Receiver, webhook: Webhook): Promise<Translation> {
  const translation = await receiver.translate(webhook);
  const fault = faultInTranslation(translation);
  assert.ok(!fault, `translate gave what the hub cannot take: ${fault}`);
  return translation;
}

function checkSignature(receiver: Receiver, webhook: Webhook, secret: string): void {
  const verifies = (change: Partial<Webhook>, key = secret) =>
    receiver.verify?.({ ...webhook, ...change }, key);
  assert.ok(verifies({}), 'verify refused a webhook that was signed with the secret');
  assert.ok(!verifies({}, `not ${secret}`), 'verify took a wrong secret');
  assert.ok(!verifies({ headers: {}, query: {} }), 'verify took a webhook with no headers');
  // A scheme that sends the secret itself shows it with any body.
  if (Object.values({ ...webhook.headers, ...webhook.query }).some((value) => value.includes(secret))) return;
  assert.ok(
    !verifies({ body: Buffer.concat([webhook.body, Buffer.from(' ')]) }),
    'verify took a changed body',
  );
  assert.ok(
    Object.keys(webhook.headers).some((name) => name.includes('signature')),
    'the hub reads a signed body only if some header has "signature" in its name',
  );
}

export async function checkReceiving(
  receiver: Receiver,
  webhook: Webhook,
  secret: string | undefined,
): Promise<Translation> {
  if (secret !== undefined) checkSignature(receiver, webhook, secret);

  const translation = await translate(receiver, webhook);
  // So that an identity made from the clock shows.
  await new Promise((resolve) => setTimeout(resolve, 2));
  assert.deepEqual(
    identityOf(await translate(receiver, webhook)),
    identityOf(translation),
    'a webhook that is sent again must have the same identity',
  );

  const half = webhook.body.subarray(0, webhook.body.length / 2);
  for (const body of [half, ...NONSENSE.map((text) => Buffer.from(text, 'latin1'))]) {
    await translate(receiver, { ...webhook, body }).catch((error: unknown) => {
      const shown = JSON.stringify(body.toString('latin1', 0, 20));
      assert.ok(
        error instanceof BadInput,
        `the body ${shown} must give BadInput, and gave: ${messageOf(error)}`,
      );
    });
  }
  return translation;
}
