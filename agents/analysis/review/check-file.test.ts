import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets, withoutLookalikes } from '../../../text/secrets/index.ts';
import { checkFile, NO_RULES } from './index.ts';

const PIECES = [
  `login('ghp_${'a1B2'.repeat(9)}');`,
  `password = "${'hunter2'.repeat(2)}"`,
  `url = 'postgres://shop:${'pw'.repeat(4)}@db.acme.io/shop'`,
  `-----BEGIN ${'PRIVATE'} KEY-----\n${'Ab3'.repeat(20)}\n-----END PRIVATE KEY-----`,
  "log('[REDACTED:aws-key]');",
  '// signalbox-ignore[secret] it is revoked',
  'debugger;',
  'token: ',
  ' ',
  '\n',
  '\r\n',
];

test('raw text gives the same result as the masks that the hub shows of it', () => {
  const texts = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(fc.constantFrom('a.js', 'a.yml', 'test/a.py'), texts, (path, text) => {
      const masked = maskSecrets(withoutLookalikes(text));
      expect(checkFile({ path, text }, NO_RULES)).toEqual(
        checkFile({ path, text: masked, isFromHub: true }, NO_RULES),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a file whose lines end in CR alone is not called checked', () => {
  expect(checkFile({ path: 'a.py', text: '# Load\rbreakpoint()\r' }, NO_RULES).unchecked).toContain(
    'CR alone',
  );
});
