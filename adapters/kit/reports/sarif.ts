import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { BadInput } from '../../../schemas/errors.ts';
import type { LintRun } from '../../../schemas/lint-run.ts';
import type { Severity } from '../../../schemas/report.ts';
import { clip, oneLine } from '../../../text/wording.ts';
import { readAs, readJson } from '../payload/json.ts';

/** Linters write null for what the standard wants left out. */
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).nullish();
const Text = z.string().nullish();
const Whole = z.int().nullish();

const Artifact = z.object({ uri: Text, uriBaseId: Text, index: Whole });
const Locations = listOf(
  z.object({
    physicalLocation: z
      .object({
        artifactLocation: Artifact.nullish(),
        region: z.object({ startLine: Whole, endLine: Whole }).nullish(),
      })
      .nullish(),
  }),
);
const Templates = z.record(z.string(), z.object({ text: Text })).nullish();
const Rule = z.object({
  id: Text,
  defaultConfiguration: z.object({ level: Text }).nullish(),
  shortDescription: z.object({ text: Text }).nullish(),
  messageStrings: Templates,
});
const Component = z.object({ name: z.string(), rules: listOf(Rule), globalMessageStrings: Templates });
const Notifications = listOf(z.object({ level: Text, locations: Locations }));

const Result = z.object({
  ruleId: Text,
  ruleIndex: Whole,
  rule: z.object({ id: Text, index: Whole, toolComponent: z.object({ index: Whole }).nullish() }).nullish(),
  kind: Text,
  level: Text,
  baselineState: Text,
  message: z.object({ text: Text, id: Text, arguments: listOf(z.string()) }).nullish(),
  locations: Locations,
  suppressions: listOf(z.object({ status: Text })),
});
type Result = z.infer<typeof Result>;

const Run = z.object({
  tool: z.object({ driver: Component, extensions: listOf(Component) }),
  originalUriBaseIds: z.record(z.string(), Artifact).nullish(),
  artifacts: listOf(z.object({ location: Artifact.nullish() })),
  invocations: listOf(
    z.object({
      executionSuccessful: z.boolean().nullish(),
      toolExecutionNotifications: Notifications,
      toolConfigurationNotifications: Notifications,
    }),
  ),
  results: listOf(Result),
});
type Run = z.infer<typeof Run>;

const Log = z.object({ version: z.literal('2.1.0'), runs: z.array(Run) });

const SEVERITIES = new Map<unknown, Severity>([
  ['error', 'error'],
  ['note', 'info'],
  ['none', 'info'],
]);
const ABSOLUTE = /^(\/|[a-z][\w+.-]*:)/i;
const DEEPEST_BASE = 5;
const LONGEST_PATH = 4096;

/** Every result may point to the same rule or folder, so only the start of a long text is looked at. */
const startOf = (text: string, limit: number) => oneLine(clip(text, 2 * limit), limit);

function uriOf(run: Run, { uri, uriBaseId }: z.infer<typeof Artifact>, depth = 0): string {
  const own = uri?.slice(0, LONGEST_PATH + 1).replaceAll('\\', '/') ?? '';
  const base = uriBaseId && depth < DEEPEST_BASE ? run.originalUriBaseIds?.[uriBaseId] : undefined;
  const folder = base && !ABSOLUTE.test(own) ? uriOf(run, base, depth + 1) : '';
  return folder === '' ? own : `${folder.replace(/\/$/, '')}/${own}`;
}

function fileIn(run: Run, locations: z.infer<typeof Locations>): string | undefined {
  const given = locations?.[0]?.physicalLocation?.artifactLocation;
  const artifact = given?.uri ? given : run.artifacts?.[given?.index ?? -1]?.location;
  const uri = artifact?.uri && uriOf(run, artifact);
  if (!uri || uri.length > LONGEST_PATH) return undefined;
  return posix.normalize(
    percentDecode(uri)
      .replaceAll('\\', '/')
      .replace(/^file:|^(?=[a-z]:)/i, '/'),
  );
}

const isSuppressed = ({ suppressions }: Result) =>
  suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted') ?? false;

const isProblem = (result: Result) =>
  !['pass', 'notApplicable'].includes(result.kind ?? '') &&
  result.baselineState !== 'absent' &&
  !isSuppressed(result);

function resultsOf(run: Run): LintRun['results'] {
  const { driver, extensions } = run.tool;
  const byId = new Map(
    [...(extensions ?? []), driver].flatMap(({ rules }) => rules ?? []).map((rule) => [rule.id, rule]),
  );
  return (run.results ?? []).filter(isProblem).flatMap((result) => {
    const file = fileIn(run, result.locations);
    if (!file) return [];
    const component = extensions?.[result.rule?.toolComponent?.index ?? -1] ?? driver;
    const id = result.ruleId ?? result.rule?.id;
    const rule = (id && byId.get(id)) || component.rules?.[result.ruleIndex ?? result.rule?.index ?? -1];
    const level =
      result.level ?? ((result.kind ?? 'fail') === 'fail' ? rule?.defaultConfiguration?.level : 'none');

    const { text, id: name, arguments: values } = result.message ?? {};
    const template = name && (rule?.messageStrings?.[name] ?? component.globalMessageStrings?.[name])?.text;
    const fillings = values?.map((value) => oneLine(value));
    const message = startOf(text || template || rule?.shortDescription?.text || 'No message', 2000)
      .replace(/\{(\d{1,2})\}/g, (placeholder, index) => fillings?.[Number(index)] ?? placeholder)
      // A link to one of the result's further locations.
      .replace(/\[([^[\]]{1,200})\]\(\d+\)/g, '$1');
    const { startLine, endLine } = result.locations?.[0]?.physicalLocation?.region ?? {};
    const line = Math.max(1, startLine ?? 1);
    return {
      file,
      line,
      end_line: endLine && endLine > line ? endLine : undefined,
      severity: SEVERITIES.get(level) ?? 'warning',
      rule: startOf(id ?? rule?.id ?? '', 100) || undefined,
      message: startOf(message, 400),
    };
  });
}

function lintRunOf(run: Run): LintRun {
  const invocations = run.invocations ?? [];
  const troubles = invocations
    .flatMap((each) => [
      ...(each.toolExecutionNotifications ?? []),
      ...(each.toolConfigurationNotifications ?? []),
    ])
    .filter(({ level }) => level === 'error')
    .map(({ locations }) => fileIn(run, locations));
  // ESLint calls a run failed for one file that it cannot parse.
  const isExplained = troubles.length > 0 && troubles.every(Boolean);
  return {
    linter: oneLine(run.tool.driver.name, 60),
    has_failed:
      !run.results || (!isExplained && invocations.some((each) => each.executionSuccessful === false)),
    unread: [...new Set(troubles.flatMap((file) => file ?? []))],
    results: resultsOf(run),
  };
}

/** The runs of a SARIF 2.1.0 log. Throws `BadInput`. */
export function readSarif(bytes: Uint8Array): LintRun[] {
  const { runs } = readAs(Log, readJson(bytes), 'SARIF 2.1.0');
  if (runs.length === 0) throw new BadInput('the SARIF log holds no run, so no linter has checked anything');
  return runs.map(lintRunOf);
}
