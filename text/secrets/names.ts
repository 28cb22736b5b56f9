import type { Sort } from './values.ts';
import { setOf, wordsOf } from './words.ts';

const QUALIFIER = 'prod|production|staging|dev|test|live|old|new|base|value|data|b64|base64|\\d{1,2}';

/** Password, password and key. */
const CHINESE = '密码|口令|[密秘]钥';
const IN_CHINESE = new RegExp(`(?:${CHINESE})$`);

/** The end of a name that may be a secret's. The search leaps to these, and `sortOf` then reads the whole name. */
export const NAME_END = new RegExp(
  `(?:pass(?:word|wd|phrase|code)?|pwd?|ps[wk]|secret|token|key|auth|credentials?|sonar\\.login|${CHINESE})(?:[_.-]?(?:${QUALIFIER}))?(?=[\\s"'\`\\\\:：=?>(<]|, value)`,
  'gi',
);

const TRAILING = new RegExp(`^(?:${QUALIFIER}|b|64)$`);
const PASSWORD =
  /(?:password|passwd|passphrase|passcode|pwd|storepass|keypass)$|^(?:pw|psw|psk|(?:root|bind|db|admin)pw|(?:db|ssh|require|admin|root|user|smtp)pass|masterauth)$/;
const KEY = /(?:secret|token)$|^(?:api|secret|access|private|app|auth)key$|^credentials?$/;
const SECRET_KEYS = setOf(
  'api secret access private account app application auth master signing encryption encrypt crypt license licence client subscription service admin deploy session hmac jwt aes shared consumer integration routing storage write',
);
const HARMLESS_KEYS = setOf(
  'public pub gpg pgp cache site project issue primary foreign partition sort row object idempotency host publishable',
);
const HARMLESS_TOKENS = setOf(
  'page next continuation pagination cursor sync idempotency cancellation request lock change resume key unexpected expected csrf xsrf',
);
const HARMLESS_PASSES = setOf(
  'first second last next multi single render compiler test tests must should proxy fastcgi uwsgi grpc',
);
const NAMES_OF_SECRETS = setOf('existing pull tls');

/** What a name such as `DB_PASSWORD` or `spring.datasource.password` says that its value is. */
export function sortOf(name: string): Sort | undefined {
  if (IN_CHINESE.test(name)) return 'password';
  const words = wordsOf(name);
  while (words.length > 1 && TRAILING.test(words.at(-1) ?? '')) words.pop();
  const last = words.at(-1) ?? '';
  const before = words.at(-2) ?? '';
  const isVariable = /^[A-Z\d_]+$/.test(name);

  // In capitals it is more often a test's outcome.
  if (name === 'PASS') return 'key';
  if (PASSWORD.test(last)) return 'password';
  if (last === 'pass') return HARMLESS_PASSES.has(before) ? undefined : 'password';
  if (last === 'token' && HARMLESS_TOKENS.has(before)) return undefined;
  if (last === 'secret' && NAMES_OF_SECRETS.has(before)) return undefined;
  if (KEY.test(last) || (last === 'key' && SECRET_KEYS.has(before)))
    return isVariable || (/^(?:client|jwt|session|app|api)$/.test(before) && last === 'secret')
      ? 'password'
      : 'key';
  if (last === 'key') return isVariable && before && !HARMLESS_KEYS.has(before) ? 'key' : undefined;
  if (last === 'auth' && isVariable && before === 'redis') return 'password';
  return last === 'auth' || name.endsWith('sonar.login') ? 'key' : undefined;
}
