import { valueAt } from './read-value.ts';
import { matchAt, matchesOf, type Secret } from './secret.ts';
import { isSecretValue } from './values.ts';

/** The rest of one command, which may go on over several lines. */
const ARGUMENTS = String.raw`(?:(?:[^\n|;&]|(?<=\\\r?)\n){0,300}?\s)??`;
const USER = String.raw`["']?[\w.@\\\${}-]{0,100}`;

/** Each program, and what stands just before a password among its arguments. */
const OPTIONS: Record<string, string> = {
  'mysql|mysqldump|mysqladmin|mysqlcheck|mysqlimport|mysqlsh|mariadb|mariadb-dump|7z|7za|unrar': '-p',
  curl: `(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])${USER}:`,
  'http|https': `(?:-a |--auth[ =])${USER}:`,
  lftp: `-u ${USER},`,
  vault: 'login ',
  rabbitmqctl: String.raw`(?:add_user|change_password) \S{1,100} `,
  signtool: '/p ',
  net: String.raw`/(?:user|USER):\S{1,100} (?!/)`,
  'snmp-server': 'community ',
  skopeo: `--(?:src-|dest-)?creds[ =]${USER}:`,
  sshpass: '-p ?',
  'login|unlock-keychain|create-keychain|twine|jfrog|cqlsh|mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport':
    '-p[ =]',
  'redis-cli|valkey-cli': '-a ',
  'sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_pub|mosquitto_sub': '-P ?',
  'ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami': '-w ?',
  'smbclient|rpcclient': `-U ?${USER}%`,
  openssl: '(?:-pass(?:in|out|word)? pass:|-k )',
  htpasswd: String.raw`-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,200} ){1,2}(?=\S{1,200}(?:\n|$| [|>&]))`,
  'ConvertTo-SecureString': '(?:-String )?(?=["\'])',
};

const PROGRAMS = new Map(
  Object.entries(OPTIONS).flatMap(([programs, option]) => {
    const pattern = new RegExp(ARGUMENTS + option, 'y');
    return programs.split('|').map((program) => [program, pattern]);
  }),
);
const PROGRAM = new RegExp(String.raw`(?:\b|(?<=\dm))(${[...PROGRAMS.keys()].join('|')})(?:\.exe)? `, 'g');

export function onCommandLines(text: string): Secret[] {
  return matchesOf(PROGRAM, text).flatMap(({ 0: { length }, 1: program = '', index }) => {
    const option = PROGRAMS.get(program);
    const before = option && matchAt(option, text, index + length);
    if (!before) return [];
    const { text: value, start, end, setting } = valueAt(text, before.index + before[0].length, 'plain');
    return isSecretValue(value, 'password', setting) ? [{ kind: 'password', start, end }] : [];
  });
}
