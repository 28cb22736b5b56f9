import { NAME_END, sortOf } from './names.ts';
import { type Value, valueAt } from './read-value.ts';
import { matchAt, matchesOf, type Secret } from './secret.ts';
import { isSecretValue, type Setting } from './values.ts';
import { isScrambled } from './words.ts';

const LONGEST_NAME = 80;
/** Such a value is not searched again for each name in it, which would take time by the square of its length. */
const LONG_WORD = 100;

interface Named {
  name: string;
  /** The end of what stands before the name. */
  before: string;
}

interface Syntax {
  /** From the end of the name to the start of the value. */
  link: RegExp;
  /** The setting of a value without quotes, or nothing if this is no assignment after all. */
  setting(named: Named, link: string, after: string): Setting | undefined;
}

/** Environment variables, options, Java's properties, and the parts of a URL or connection string. */
const takesOnlyText = ({ name, before }: Named): boolean =>
  /^[A-Z\d_]+$|^-/.test(name) ||
  /[;?&]$/.test(before) ||
  (/^[a-z][\w-]*\./.test(name) && !/^(?:self|this|cls)\./.test(name));

const isQuoted = (after: string) => /^\\?["']/.test(after);

const SYNTAXES: Syntax[] = [
  // name="password" value="…", and its like in Kubernetes, JSON, Hadoop and property lists
  {
    link: /(?:["']?,?[\s+-]{1,80}["']?|",")(?:\w{1,20}:)?[vV]alue["']? ?[:=] ?|<\/(?:(?:param-)?name|key)>[\s+-]{0,80}<(?:(?:param-)?value|string)>/y,
    setting: ({ before }) => (/(?:name|key)["']?(?: ?[:=] ?["']?|>)$/i.test(before) ? 'plain' : undefined),
  },
  // <password>…</password> and <entry key="password">…</entry>
  {
    link: /["']?(?: [\w:]{1,30}="[^"<>\n]{0,200}"){0,4}>(?:[\s+-]{0,80}<value>)?(?:<!\[CDATA\[|\r?\n[ \t+-]{0,80})?/y,
    setting: ({ before }, _, after) =>
      /(?:<|<\w+:|(?:name|key)=["'])$/.test(before) && /^[^\s<]+[\s+-]*(?:<\/|$)|\]\]>/.test(after)
        ? 'quoted'
        : undefined,
  },
  // The default in ${PASSWORD:-…} or ${db.password:…}
  {
    link: /:[-=]?(?![?+ ])/y,
    setting: ({ before }) => (before.endsWith('${') ? 'quoted' : undefined),
  },
  // password = …, "password": …, ['password'] => …, password: string = …
  {
    link: /(?:\\?["'`]\]?)?(?:(?:: ?&?[\w[\]?]{1,30}| string) = (?=["'])|[ \t]{0,40}(?::=|=>|<-|(?:\?:|\?\?|\|\|)(?= ["'])|\?=|=(?![=~])|:(?!:)|：)[ \t]{0,40})/y,
    setting(named, link, after) {
      if (/^(?:OLD)?PWD$/.test(named.name) && /^["']?\//.test(after)) return undefined;
      // `${PASSWORD:?message}` and `arn:…:secret:name` assign nothing.
      if (link === ':' && /(?:\$\{|[:/])$/.test(named.before)) return undefined;
      if ((named.name === 'PASS' && link !== '=') || (named.name === 'pass' && link === ':'))
        return undefined;
      const isVariable = /^[A-Z\d_]+$/.test(named.name) && link === ': ';
      return (link === '=' && takesOnlyText(named)) || isVariable ? 'plain' : 'unknown';
    },
  },
  // setPassword("…") and define('DB_PASSWORD', '…')
  {
    link: /\(|["'], ?/y,
    setting: ({ name, before }, link, after) =>
      /^(["'])[^"']+\1\)/.test(after) &&
      (link === '(' ? /(?:^|\.)(?:set|with|password$|api)/i.test(name) : /\(["']$/.test(before))
        ? 'quoted'
        : undefined,
  },
  // --password …, ENV PASSWORD …, PASSWORD '…', and the lines of .netrc and redis.conf
  {
    link: / {1,8}(?:is )?(?![-=])/y,
    setting({ name, before }, _, after) {
      if (/\b(?:ENV|setx?|setenv) $/.test(before)) return 'plain';
      const word = after.split(/\s/, 1)[0] ?? '';
      // An option's help text follows it in the same way.
      if (/^-|^(?:requirepass|auth_pass|masterauth|rootpw|bindpw)$/.test(name))
        return /\d/.test(word) ? 'plain' : 'unknown';
      if (!/password$|_key$/i.test(name)) return undefined;
      const isGenerated = /^(?=.*\d)[\w!@#$%^&*+/=.-]+$/.test(word) && isScrambled(word);
      return isQuoted(after) || isGenerated ? 'unknown' : undefined;
    },
  },
];

function namedAt(text: string, keyword: number, end: number): Named {
  let start = keyword;
  while (start > 0 && keyword - start < LONGEST_NAME && /[\w.-]/.test(text.charAt(start - 1))) start--;
  const before = text.slice(Math.max(0, start - 16), start);
  // The end of a colour code or of an escaped line break is no part of the name.
  const remnant = before.endsWith('\\') ? /^[nt]/ : /[[;]$/.test(before) ? /^\d{1,3}m/ : /^$/;
  return { name: text.slice(start, end).replace(remnant, ''), before };
}

function assignedTo(named: Named, text: string, end: number): Value | undefined {
  for (const syntax of SYNTAXES) {
    const link = matchAt(syntax.link, text, end)?.[0];
    if (link === undefined) continue;
    const start = end + link.length;
    const bare = syntax.setting(named, link, text.slice(start, start + 200));
    if (bare) return valueAt(text, start, bare);
  }
  return undefined;
}

/** Finds the values that are given to a secret's name, in any language or format. */
export function inAssignments(text: string): Secret[] {
  const secrets: Secret[] = [];
  let readUpTo = 0;
  for (const { 0: keyword, index } of matchesOf(NAME_END, text)) {
    if (index < readUpTo) continue;
    const named = namedAt(text, index, index + keyword.length);
    const sort = sortOf(named.name);
    const value = sort && assignedTo(named, text, index + keyword.length);
    if (!value) continue;
    const isSecret = isSecretValue(value.text, sort, value.setting);
    if (isSecret) secrets.push({ kind: 'password', start: value.start, end: value.end });
    if (isSecret || (value.text.length > LONG_WORD && !/[\s;&]/.test(value.text))) readUpTo = value.end;
  }
  return secrets;
}
