import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { plainFromWiki } from '../../adapters/jira/text/from-wiki.ts';
import { renderWiki } from '../../adapters/jira/text/render.ts';
import { renderMarkdown } from '../../adapters/kit/markup/markdown.ts';
import { readTestReport } from '../../adapters/kit/reports/index.ts';
import { renderSlack } from '../../adapters/slack/render.ts';
import { readIssue } from '../../agents/analysis/locate/query.ts';
import { explainLog } from '../../agents/analysis/log/index.ts';
import { checkFile, NO_RULES } from '../../agents/analysis/review/index.ts';
import { readFailure } from '../../agents/analysis/suspects/failure.ts';
import { withoutThreshold } from '../../agents/incident/expression.ts';
import { filesIn } from '../../agents/review/diff.ts';
import { readTicket } from '../../agents/scaffold/ticket.ts';
import { loadConfig } from '../../cli/config/load.ts';
import { redactor } from '../../hub/policy/redact.ts';
import { type Document, prose } from '../../schemas/document.ts';
import { ownersByRegex, ownersOf } from '../../text/codeowners.ts';
import { hunksOf } from '../../workspace/git/history/hunks.ts';
import { sectionsOf } from '../../workspace/git/source/sections.ts';
import { FAILURES } from '../support/build-logs.ts';
import { scratchDir } from '../support/scratch.ts';
import { WEBHOOKS } from './webhooks.ts';

export interface Parser {
  seeds: string[];
  read(text: string): unknown;
}

const JUNIT = `<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE testsuites><!-- run 1 -->
<testsuites><testsuite name="cart" tests="3"><testcase classname="Cart" name="adds &amp; totals" time="1,5">
<failure message='expected &#50;'><![CDATA[at Cart.adds(Cart.java:12)]]></failure><system-out>a < b</system-out></testcase>
<testcase name="b"><skipped/></testcase><testcase name="c"><flakyFailure/></testcase></testsuite></testsuites>`;
const JENKINS_REPORT = JSON.stringify({
  failCount: 1,
  childReports: [{ result: { suites: [{ name: 'a', cases: [{ name: 'b', status: 'FAILED', age: 2 }] }] } }],
});
const WIKI = `h3. Acceptance criteria\n* *Bold* and _slanted_ with {{code}} and [a link|https://example.com] [~ada]
# Given a cart\n||a||b||\n|1|2|\n{code:java}\nCart.total();\n{code}\n{color:red}red{color} !shot.png|thumbnail!\nbq. quote`;
const TICKET = `# Steps to reproduce\n1. Add a \`unitPrice\`\nExpected: 2\nActual: 3\n## Acceptance criteria\n- [ ] It should add
Scenario: one\nGiven a cart\nWhen it is paid\nThen it is empty\n\`\`\`\n\tat com.acme.Cart.total(Cart.java:12)\n\`\`\``;
const DIFF = `diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n@@ -1,2 +1,3 @@ def total(cart):
 def total(cart):\n-    return 1 # old\n+    db.execute(f"SELECT * FROM a WHERE b = '{c}'", verify=False)\n+    return 2\n`;
const SOURCE = `export async function total<Item>(cart: Item[]) {\n  /* sum */ return cart.map((a) => a);\n}
class Cart {\n  public static int add(final int a) throws Full {\n  }\n}\ndef test_it(self):\n    pass\nit('adds', () => {});`;
const SECRETS = `PASSWORD=hunter2hunter2 https://ada:secret99@example.com Authorization: Bearer abcdefghijklmnop
-----BEGIN RSA ${'PRIVATE'} KEY-----\n${'QUJD'.repeat(16)}\n-----END RSA PRIVATE KEY----- eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.abcdefghijk`;
const CONFIG = `listen: 127.0.0.1:8470
connections:
  ci: &ci { type: jenkins, url: "https://ci.example.com", user: a, token: b, webhookSecret: a-long-enough-secret }
  other: { <<: *ci, timeout: 5s }
projects:
  shop: { repo: { url: ./shop.git }, jenkinsJobs: ["shop/**", "!shop/old"], alertLabels: { team: shop } }
routes:
  - { on: test_result, agent: triage, when: { branch: "release/*" }, reply: [origin] }
`;

const documentOf = (text: string): Document => [
  {
    type: 'paragraph',
    content: [...prose(text), { type: 'strong', text }, { type: 'link', text, url: text }],
  },
  { type: 'table', columns: [text], rows: [[prose(text)]] },
  { type: 'code', text },
];

let configDir: string | undefined;
function readConfig(text: string) {
  configDir ??= scratchDir();
  writeFileSync(join(configDir, 'signalbox.yaml'), text);
  return loadConfig(join(configDir, 'signalbox.yaml'));
}

const logs = Object.values(FAILURES);
const issue = {
  key: 'A-1',
  project: 'A',
  summary: 'Wrong',
  kind: 'Bug',
  labels: [],
  components: [],
  restricted: false,
};

export const PARSERS: Record<string, Parser> = {
  ...WEBHOOKS,
  'a test report': { seeds: [JUNIT, JENKINS_REPORT], read: (text) => readTestReport(Buffer.from(text)) },
  'a build log': { seeds: logs, read: (text) => explainLog([text]) },
  "a failure's text": { seeds: logs, read: readFailure },
  'wiki markup': { seeds: [WIKI], read: plainFromWiki },
  'an issue': {
    seeds: [TICKET],
    read: (text) => [readIssue(text), readTicket({ ...issue, description: text })],
  },
  'a diff': {
    seeds: [DIFF],
    read: (text) => [hunksOf(text, 'cart.py'), filesIn(text).map((file) => checkFile(file, NO_RULES))],
  },
  'source code': { seeds: [SOURCE], read: (text) => sectionsOf(text.split('\n')) },
  'a PromQL rule': { seeds: ['sum by (a) (rate(b{c="d"}[5m])) / 2 > 0.5 and e < 1'], read: withoutThreshold },
  CODEOWNERS: {
    seeds: ['# all\n* @acme/all\n[Docs][2] @docs\n/apps/**/cart\\ files/*.js @ada bo@example.com\n'],
    read: (text) => [ownersOf, ownersByRegex].map((read) => read(text, ['apps/shop/cart files/total.js'])),
  },
  'text with secrets': { seeds: [SECRETS], read: redactor(['a-known-secret']) },
  'text for a reply': {
    seeds: [WIKI, TICKET, '@ada fixes #1 https://example.com/a <b>/close</b>'],
    read: (text) => [renderMarkdown, renderWiki, renderSlack].map((render) => render(documentOf(text))),
  },
  'a config': { seeds: [CONFIG], read: readConfig },
};
