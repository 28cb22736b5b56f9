import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactor } from './redact.ts';

const redact = redactor(['configured-value', 'short']);
const filler = (length: number) => 'aB3dE6gH9j'.repeat(30).slice(0, length);
const pem = (part: string) => `-----${part} RSA PRIVATE KEY-----`;

const SECRETS = {
  'aws-key': `AK${'IA'}${filler(16).toUpperCase()}`,
  'github-token': `gh${'p_'}${filler(36)}`,
  'gitlab-token': `gl${'pat-'}${filler(20)}`,
  'slack-token': `xo${'xb-'}1234-${filler(24)}`,
  'google-key': `AI${'za'}${filler(35)}`,
  'model-key': `sk${'-ant-'}${filler(60)}`,
  'stripe-key': `sk${'_live_'}${filler(24)}`,
  'npm-token': `np${'m_'}${filler(36)}`,
  'vault-token': `hv${'s.'}${filler(90)}`,
  jwt: `eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`,
  configured: 'configured-value',
};

test('each kind of secret is masked, whatever stands around it', () => {
  const kinds = fc.constantFrom(...Object.entries(SECRETS));
  const gap = fc.constantFrom(' ', '\n', '"', '=', ':', '(');
  fc.assert(
    fc.property(kinds, fc.string(), gap, fc.string(), ([kind, secret], before, around, after) => {
      const redacted = redact({ deep: [`${before}${around}${secret} ${after}`] }).deep[0];
      expect(redacted).toContain(`[REDACTED:${kind}]`);
      expect(redacted).not.toContain(secret.slice(-12));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  [
    'git clone https://ci:hunter22@git.example.com/a',
    'git clone https://ci:[REDACTED:url-password]@git.example.com/a',
  ],
  [`Authorization: Bearer ${filler(30)}`, 'Authorization: Bearer [REDACTED:authorization]'],
  ['+ export DB_PASSWORD=s3cr3t-value', '+ export DB_PASSWORD=[REDACTED:password]'],
  ['mvn -Ddb.password=s3cr3t-value test', 'mvn -Ddb.password=[REDACTED:password] test'],
  ['"apiKey": "k3y-of-some-length"', '"apiKey": "[REDACTED:password]"'],
  [`\u001b[31m${SECRETS['github-token']}\u001b[0m`, '\u001b[31m[REDACTED:github-token]\u001b[0m'],
  [`line\\n${SECRETS['aws-key']}`, 'line\\n[REDACTED:aws-key]'],
])('%j keeps its context', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  'const password = readPassword(sha256);',
  'token=base64.encode(value)',
  'TOKEN=$CI_TOKEN_2',
  'password: "${DB_PASSWORD_1}"',
  'https://user:${PASSWORD}@example.com and http://localhost:8080/a@b',
  'commit 4bf92f3577b34da6a3ce929d0e0e47364bf92f35',
  'task-0123456789abcdef0123456789abcdef failed on a short disk',
  'expected token: "identifier"',
])('%j is left alone', (text) => {
  expect(redact(text)).toBe(text);
});

test('a private key in a diff keeps its lines and their signs', () => {
  const diff = [
    '+before',
    `+${pem('BEGIN')}`,
    `+${filler(64)}`,
    `+${filler(64)}`,
    `+${pem('END')}`,
    ' after',
  ].join('\n');

  expect(redact(diff)).toBe('+before\n+[REDACTED:private-key]\n+\n+\n+\n after');
});

test('a private key that is cut short is masked, and code that only names its armour is not', () => {
  expect(redact(`${pem('BEGIN')}\n${filler(64)}\n${filler(64)}\nBuild failed`)).toBe(
    '[REDACTED:private-key]\n\n\nBuild failed',
  );

  const code = `body = text.replace("${pem('BEGIN')}", "");\nsum = "${filler(64)}";\n@@ -1 +1 @@\n${pem('END')}`;
  expect(redact(code)).toBe(code);
});

test.each([
  pem('BEGIN'),
  pem('BEGIN') + filler(39),
  pem('BEGIN') + filler(200),
  'eyJ-',
  '://a:',
  'password=',
  'sk-',
  'TOKEN="1',
])('megabytes of %j are read to their end', (unit) => {
  const text = `${unit.repeat(2_000_000 / unit.length)}; ${SECRETS['aws-key']}`;

  expect(redact(text).endsWith('[REDACTED:aws-key]')).toBe(true);
});

test('a field is masked for its name, unless it only names a secret', () => {
  const harmless = {
    secret: 'shop-s3bucket-login',
    password_file: '/run/db',
    key: 'SHOP-12',
    next_page_token: 'CiAKGjBpNDd2Nmp2',
  };
  expect(redactor([])({ labels: { db_password: 's3cr3tPass9', ...harmless } })).toEqual({
    labels: { db_password: '[REDACTED:password]', ...harmless },
  });
});
