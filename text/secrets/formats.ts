import { matchesOf, type Secret } from './secret.ts';

/**
 * The formats that secretlint lacks, or knows only whole and at one length: logs cut keys short, and diffs sign their lines.
 * Each pattern has a fixed beginning and bounded repetition, so that time stays linear.
 * A secret may follow a colour code or an escaped line break, so a word boundary is not enough to find its start.
 * What comes before it is looked at only after the fixed beginning, which lets the search leap.
 */
const FORMATS = Object.entries({
  // Up to its last line or, where it is cut short, for as long as it is base64. Code that only names the armour has none.
  'private-key':
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=(?:(?!-----)[^();]){0,200}?[A-Za-z0-9+/]{40})(?:(?:(?!-----)[^@]){40,12000}-----END [A-Z ]{0,40}-----|(?:(?:(?!-----)[^@]){0,200}?[A-Za-z0-9+/=]{40,4000})(?:[\s"',\\-]{1,40}[A-Za-z0-9+/=]{20,100}){0,200})/g,
  'aws-key': /A[KS]IA(?<![A-Z0-9]A[KS]IA)[A-Z0-9]{16}\b/g,
  'alibaba-key': /LTAI(?<![A-Z0-9+/]LTAI)[A-Za-z0-9]{12,26}(?![\w+/])/g,
  'tencent-key': /AKID(?<![A-Z0-9+/]AKID)[A-Za-z0-9]{32}(?![\w+/])/g,
  'azure-key': /Q~(?<=(?<![\w.~-])[\w.~]{3}\dQ~)[\w.~-]{31,34}(?![\w.~-])/g,
  'github-token': /(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{22,255})/g,
  'gitlab-token': /gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,255}/g,
  'slack-token': /xox[abeprs]-\d[\w-]{10,255}|hooks\.slack\.com\/services\/T[\w/]{20,255}/g,
  'google-key': /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,2000}/g,
  'model-key': /sk-(?<=(?:\b|\dm|\\n)sk-)(?:(?:ant|proj|svcacct)-[\w-]{32,255}|[A-Za-z0-9]{32,255})/g,
  'stripe-key': /(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,255}/g,
  'npm-token': /npm_[A-Za-z0-9]{36}\b/g,
  'pypi-token': /pypi-AgE[\w-]{50,1000}/g,
  'sonar-token': /sq[apu]_[0-9a-f]{40}/g,
  'digitalocean-token': /do[opr]_v1_[0-9a-f]{64}/g,
  'age-key': /AGE-SECRET-KEY-1[A-Z0-9]{58}/g,
  'vault-token': /hv[sbr]\.[\w-]{24,500}/g,
  'chat-webhook':
    /discord(?:app)?\.com\/api\/webhooks\/\d{15,22}\/[\w-]{60,100}|\.webhook\.office\.com\/webhookb2\/[\w@/-]{100,400}/g,
  'telegram-token': /:AA(?<=\d{8}:AA)[\w-]{32,33}(?![\w-])/g,
  'atlassian-token': /ATATT3[\w=-]{50,500}/g,
  jwt: /eyJ(?<=(?:^|[^\w-]|\[\d{1,3}m|\\n)eyJ)[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,2000}/g,
});

const ANY_FORMAT = new RegExp(FORMATS.map(([, { source }]) => source).join('|'));

export function inKnownFormats(text: string): Secret[] {
  if (!ANY_FORMAT.test(text)) return [];
  return FORMATS.flatMap(([kind, pattern]) =>
    matchesOf(pattern, text).map(({ 0: { length }, index }) => ({ kind, start: index, end: index + length })),
  );
}
