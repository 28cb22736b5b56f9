import { isScrambled, setOf, withoutTechnicalWords, wordsOf } from './words.ts';

/** A person chooses a password, so it may be words. A key is generated, and its name often stands for other things. */
export type Sort = 'password' | 'key';

/** Quoted, bare where nothing but text can stand (as on a command line), or bare where it may be code or prose. */
export type Setting = 'quoted' | 'plain' | 'unknown';

const SHORTEST = { password: 6, key: 8 };

const NOT_LITERAL = [
  // Variables and templates
  /\$[{(]|\{\{|[#%]\{|<%|%\(\w+\)|^%\w+%$|^%[-\d.]*[a-z]\b|%[sdvq]$|^@[\w.]+@$|^@[A-Z\d_]+$|^__\w+__$|\{[\w.]*\}/,
  /(?:^\\?|[_/:.=-])\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*|[a-z][A-Za-z]*\d?)(?:$|[.:/[-])/,
  // Placeholders, lists, masks, options, and YAML's aliases and tags
  /^[<[{(]|^--?[a-z-]+$|^[*&!][a-z][a-zA-Z_-]*\d?$|^![A-Z][a-zA-Z]+$|\*{3}|\.{3}|…|x{4}|X{4}|^(.)\1+$|REDACTED/,
  // Kept elsewhere, encrypted or hashed
  /:\/\/|^(?:arn|urn|vault|env|file|classpath|secret|ssm|ref|sha\d+|md5):|^ENC[([]|^\$(?:\d[a-z]?|argon2\w*|apr1|ANSIBLE)[$_]|^\w+\$\d+\$/,
  // Files, addresses, versions, times and regular expressions
  /^(?:~|\.\.?|[A-Z]:)[/\\]|^\/[a-z][\w.-]*(?:\/|$)|^\/Users\/|^[a-z\d_.-]+(?:\/[a-z\d_.-]+)+\/?$/,
  /\.(?:txt|json|ya?ml|pem|key|crt|p12|jks|env|conf|properties|html?|xml|js|ts|py|go|java|sh|png|svg)$|@[a-z][\w-]*\.[a-z]{2,}$/,
  /^[~^<>=v]*\d+\.\d+(?:\.[\dx]|$)|^0x[\da-fA-F]{1,8}$|^\d{4}-\d\d-\d\d|^\d+(?:ms|s|m|h|d|px)$|^\^[[(]|^\^.*\$$|\\[dws][+*{]|\.[*+]|\[\^|\[[a-zA-Z\d]-[a-zA-Z\d]/,
];

const MADE_UP =
  /example|change[-_]?(?:me|it|this)|placeholder|dummy|replace|redacted|^(?:my|test|some|the|new|old)?[-_]?(?:pass(?:word)?|secret|token)\d?$/i;
const PLACEHOLDER_WORDS = setOf(
  'your fake sample todo tbd here insert unset none null undefined masked hidden filtered foo bar',
);

/** A value that is made of words, one of them among these, is the name of something. */
const NAMING_WORDS = setOf(`
  password passwords passwd pass pwd passphrase secret secrets token tokens key keys credential credentials creds auth
  authentication authorization hash hashed encoded encrypted decrypted plain plaintext raw value input field param params arg
  args option options config settings env var string str bytes text name id user username data result response request
  current default new old generated random required optional empty missing invalid expired incorrect wrong true false
  enabled disabled prompt stdin file path ref cert tls get read this self props state form login confirm type error
  root admin postgres postgresql mysql mariadb mongo redis guest wordpress database testing`);

const SENTENCE_WORDS = setOf(
  'a an the is are be not no must should can cannot to of for in or and was has too at least please with',
);

/** Up to the bracket of a call, an index or a type's argument. */
const CALL = /^[&*!@:-]{0,2}[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*[([<{]/;

const hasRandomCase = (value: string): boolean =>
  value.length >= 10 && value.length / wordsOf(value).length < 3;

/** Four or more plain words that make no sentence. */
const isPassphrase = (value: string): boolean =>
  /^[a-z]{3,}(?: [a-z]{3,}){3,}$/.test(value) &&
  !wordsOf(value).some(
    (word) => SENTENCE_WORDS.has(word) || NAMING_WORDS.has(word) || PLACEHOLDER_WORDS.has(word),
  );

const MEMBER = /^[a-z_]\w*\.[A-Za-z_]|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$|::|->/;
const CONSTANT = /^[A-Z\d]+(?:_[A-Z\d]+)+$/;
/** As in `bl4ck` or `t0ken`, though `user1password` is a variable. */
const DIGIT_FOR_LETTER = /[A-Za-z][013457]{1,2}[a-z]|^[01345][a-z]{3}/;
const SIGN = /[!@#$%^&*+?~]/;
/** A single word, or two, is as likely a label, a type or a variable. */
const SEVERAL_WORDS = /^[a-z]{18,}$|^(?=.{14})(?:[a-z]+(?:[A-Z-][a-z]+){2,}|(?:[A-Z][a-z]+){3,}!)$/;
/** Base 64 or base 36 that happens to be pronounceable. */
const ENCODED = /^(?=.*\d[A-Za-z]+\d)[A-Za-z\d+/]{16,}={0,2}$|^(?=.*\d[a-z])[a-z\d]{14,}$/;

/** Judges a value that is words, with perhaps a number or a sign: `Summer2024!`, but not `userPassword2`. */
function isChosenPassword(value: string, setting: Setting): boolean {
  const words = wordsOf(value);
  if (words.some((word) => PLACEHOLDER_WORDS.has(word)) || CONSTANT.test(value)) return false;
  const plain = withoutTechnicalWords(value);
  const isName = words.some((word) => NAMING_WORDS.has(word));
  const hasSign = SIGN.test(plain) || (setting !== 'unknown' && /^[A-Z]\w*\./.test(plain));
  if (/\d/.test(plain) && hasSign) return true;
  if (DIGIT_FOR_LETTER.test(plain) && !(isName && setting === 'unknown' && /^\D+1\D+$/.test(plain)))
    return true;
  if (setting !== 'quoted' && MEMBER.test(value) && (setting === 'unknown' || !/\d/.test(plain)))
    return false;
  if (isName) return (setting === 'plain' ? /[a-z]\d{2,}$/i : /[a-z]\d{3,}$/i).test(plain);
  if (/\d|\w[@#$%^&]\w/.test(plain) || SEVERAL_WORDS.test(value)) return true;
  // One capitalised word is a label among translations.
  return setting === 'plain' && value.length >= 8 && /^[a-z]|^(?:[A-Z][a-z]+){2}/.test(value);
}

/** Whether what is given for a password or key is the thing itself: no reference, placeholder, name or expression. */
export function isSecretValue(value: string, sort: Sort, setting: Setting): boolean {
  if (value.length < SHORTEST[sort] || MADE_UP.test(value)) return false;
  if (/[^!-~]/.test(value))
    return sort === 'password' && (isPassphrase(value) || /^(?=.*\d)(?=.*[a-z])\S+$/.test(value));
  if (NOT_LITERAL.some((pattern) => pattern.test(value))) return false;
  if (!/[A-Za-z]/.test(value)) return sort === 'password' && setting !== 'unknown' && /^\d+$/.test(value);

  const called = setting === 'quoted' ? undefined : CALL.exec(value)?.[0];
  if (called && !isScrambled(called)) return false;
  if (isScrambled(value) && (/\d/.test(withoutTechnicalWords(value)) || hasRandomCase(value))) return true;
  if (sort === 'password') return isChosenPassword(value, setting);
  const plain = withoutTechnicalWords(value);
  return ENCODED.test(plain) || (setting === 'quoted' && DIGIT_FOR_LETTER.test(plain));
}
