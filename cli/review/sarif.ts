import type { Finding } from '../../schemas/report.ts';
import { VERSION } from '../../schemas/version.ts';
import type { Result } from './run.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

const artifact = (path = '') => ({
  uri: path.split('/').map(encodeURIComponent).join('/'),
  uriBaseId: '%SRCROOT%',
});

/** In SARIF, square brackets make a link. */
const messageOf = (text: string) => ({
  text: text.replace(/\[[^\]]*\](?=\()/g, (link) => `\\${link.slice(0, -1)}\\]`),
});

function resultOf({ file, line = 1, end_line, severity, rule, message, suggestion }: Finding) {
  const artifactLocation = artifact(file);
  const replacement = suggestion?.line && {
    deletedRegion: { startLine: suggestion.line, endLine: suggestion.end_line ?? suggestion.line },
    insertedContent: { text: suggestion.content },
  };
  return {
    ruleId: rule,
    level: LEVELS[severity],
    message: messageOf(message),
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line, endLine: end_line } } }],
    fixes: replacement
      ? [{ artifactChanges: [{ artifactLocation, replacements: [replacement] }] }]
      : undefined,
  };
}

export function asSarif({ review, findings }: Result) {
  const rules = new Set([...findings, ...review.silenced].map(({ rule }) => rule));
  const run = {
    tool: { driver: { name: 'Signalbox', version: VERSION, rules: [...rules].map((id) => ({ id })) } },
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: review.gaps.map(({ file, reason }) => ({
          level: 'warning',
          message: messageOf(`Not checked in full: ${reason}`),
          locations: [{ physicalLocation: { artifactLocation: artifact(file) } }],
        })),
      },
    ],
    results: [
      ...findings.map((finding) => ({ ...resultOf(finding), suppressions: [] })),
      ...review.silenced.map((each) => ({
        ...resultOf(each),
        suppressions: [{ kind: 'inSource', justification: each.reason }],
      })),
    ],
  };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
}
