const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD =
  /^(?:id|db|my|to|of|is|in|on|by|or|no|ci|ui|ca|js|tls|ssl|ssh|jwt|sql|pwd|cfg|str|src|tmp|https?|smtp|xml|html)$/;
/** Words that have a digit in them and are still words. */
const TECHNICAL =
  /(?<![a-z\d])(?:k8s|s3|ec2|e2e|i18n|md5|[ehr]s256|v\d)(?![a-z\d])|oauth2|base64|sha\d{1,3}|utf8|pkcs\d{1,2}|saml2|x509|ed25519|(?:aes|rsa)\d{3,4}|u?int(?:8|16|32|64)|auth0/gi;

export const withoutTechnicalWords = (text: string): string => text.replace(TECHNICAL, '-');

/** `dbPassword_2` has the words db, password and 2. */
export const wordsOf = (text: string): string[] =>
  (text.match(PIECE) ?? []).map((piece) => piece.toLowerCase());

const isPronounceable = (word: string): boolean =>
  SHORT_WORD.test(word) || (word.length > 2 && /[aeiouy]/.test(word) && !/[^aeiouy]{5}/.test(word));

/** Whether a text reads as generated, or as words spelt with digits, and not as a name. */
export function isScrambled(text: string): boolean {
  const words = wordsOf(withoutTechnicalWords(text).replace(/(?<!\d)\d{1,4}\W{0,3}$/, ''));
  const letters = words.join('').length;
  if (letters < 6) return false;
  const numbers = words.filter((word) => /^\d/.test(word)).length;
  return numbers >= 3 || words.filter(isPronounceable).join('').length < 0.6 * letters;
}

export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
