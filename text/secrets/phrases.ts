import { matchesOf, type Secret } from './secret.ts';
import { isSecretValue, type Sort } from './values.ts';

/** Fixed wordings that hold a secret. The first group is what comes before it, and the second the secret. */
const PHRASES: [kind: string, sort: Sort, pattern: RegExp][] = [
  ['url-password', 'password', /(:\/\/[^\s:/@"']{0,100}:)([^\s/"']{3,200})@/g],
  [
    'authorization',
    'key',
    /((?:Bearer|[Aa]uthorization["']?[:=,] ?["']?(?:bearer|Basic|basic|[Tt]oken|ApiKey)) )([\w+/=.~-]{12,2000})/g,
  ],
  // A token in place of the user, as forges take it. Sentry's public address has that form too, and ends in a number.
  ['url-password', 'key', /(https?:\/\/)([A-Za-z\d]{32,100})@(?![\w.:-]{1,200}\/\d+\b)/g],
  // Azure's shared access signatures
  ['password', 'key', /([?&]sig=)([\w%+/=]{30,200})/g],
  // A session's cookie, as `curl -v` and HTTP clients print it
  [
    'password',
    'key',
    /((?:[Ss]ession|SESS(?:ION)?)(?<=(?:[Cc]ookie["']?: ?["']?|; )[\w.-]{4,50})(?:_?[Ii]d|ID)?(?:\.\w{1,10})?=)([\w%+/=.:-]{16,2000})/g,
  ],
  // SQL, Oracle's logins, and Go's address of a MySQL server
  [
    'password',
    'password',
    /(IDENTIFIED (?:WITH \w{1,40} )?BY ["']?|identified by '|SET PASSWORD FOR \S{1,200} = ')([^\s"';]{1,200})/g,
  ],
  ['password', 'password', /((?:jdbc:oracle:thin:|sqlplus (?:-\w )?)\w{1,60}\/)([^\s@]{1,200})@/g],
  ['password', 'password', /(:)([^\s:@"'/]{1,100})@tcp\(/g],
  // Piped into a login
  [
    'password',
    'password',
    /(echo (?:-n )?["']?)([^\s"']{1,200})["']? ?\|[^\n|]{0,200}?(?:--password-stdin|sudo -S)/g,
  ],
  ['password', 'password', /(echo ["']?\w{1,40}:)([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd/g],
  ['password', 'password', /(getConnection\([^\n,]{1,300}, ?[^\n,]{1,100}, ?")([^\s"]{1,200})"/g],
  [
    'password',
    'password',
    /(jwt\.(?:sign|verify|encode|decode)\((?:\w{1,60}|\{[^\n{}]{0,200}\}), ?["'])([^\s"']{1,200})["']/g,
  ],
  // A user and a password, as HTTP clients take them
  [
    'password',
    'password',
    /((?:auth ?= ?|BasicAuth|Credentials?|PasswordAuthentication|\.login)\(["'][^\s"']{1,100}["'], ?["'])([^\s"']{1,200})["']/g,
  ],
];

const ANY_PHRASE = new RegExp(PHRASES.map(([, , { source }]) => source).join('|'));

export function inPhrases(text: string): Secret[] {
  if (!ANY_PHRASE.test(text)) return [];
  return PHRASES.flatMap(([kind, sort, pattern]) =>
    matchesOf(pattern, text).flatMap(({ 1: before = '', 2: value = '', index }) => {
      const start = index + before.length;
      return isSecretValue(value, sort, 'plain') ? [{ kind, start, end: start + value.length }] : [];
    }),
  );
}
