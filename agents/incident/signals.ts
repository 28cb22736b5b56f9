import type { ToolResult } from '../../schemas/tools/index.ts';
import type { Commit } from '../../schemas/tools/repository.ts';
import { isProse } from '../analysis/file-kinds.ts';
import { sumOf } from '../analysis/ranking.ts';
import { isTestPath } from '../analysis/stack-trace-paths.ts';
import { partsOf, stem, wordsOf } from '../analysis/words.ts';
import type { Incident } from './incident.ts';

/** One piece of evidence. Weights add up; above zero they speak for a change being the cause. */
export interface Signal {
  weight: number;
  reason: string;
  /** It connects the commit with this very trouble, and not just with trouble. */
  isTie?: boolean;
}

export interface Clues {
  words: Set<string>;
  service?: { name: string; owns: (path: string) => boolean };
  redBuilds: ToolResult<'red_builds'>['builds'];
}

const HARMLESS = -4;
const COSMETIC = -3;

export const MIGRATION = /(^|\/)(migrations?|migrate|flyway|liquibase|alembic)\/|\.sql$/i;
const RISKY_FILES = {
  'a migration': MIGRATION,
  dependencies:
    /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|[\w.-]+\.lock|go\.(mod|sum)|pom\.xml|build\.gradle(\.kts)?|requirements[\w-]*\.txt|pyproject\.toml|Cargo\.toml|Gemfile)$/,
  configuration: /\.(ya?ml|toml|ini|conf|properties|tf|tfvars)$|(^|\/)(Dockerfile$|(config|settings)[./])/i,
};
const LOOKS = /\.(css|scss|less|svg|png|jpe?g|gif|ico|woff2?|po|xlf)$|(^|\/)(locales?|i18n|translations)\//i;
const WORDING =
  /\b(typos?|reword\w*|rephras\w*|wording|spelling|copyright|footer|whitespace|reformat\w*|changelog|readme)\b|^(docs|style)(\(.*\))?:/i;
/** A subject is only its author's word, so it clears only a commit that is small too. */
const FEW_LINES = 20;
const CI_SETTINGS = /(^|\/)(\.github\/|\.gitlab-ci\.yml$|Jenkinsfile$)/;

/** Words of alerting itself, which say nothing about what broke. */
const ALERT_WORDS =
  'alert firing high low too many much above below over under than last more less minutes seconds rate irate sum avg max min count total bucket histogram quantile increase percent value threshold service instance job error errors request response http failed failing status code le';

export function alertWords({ alert, name, service, summary }: Incident): Set<string> {
  const { handler, route, path, endpoint, queue, topic, table } = alert.labels;
  const metrics = alert.expression?.replace(/\{[^{}]*\}/g, ' ');
  const text = [name, summary, metrics, handler, route, path, endpoint, queue, topic, table].join(' ');
  const ignored = new Set(wordsOf(`${ALERT_WORDS} ${service ?? ''}`));
  return new Set(wordsOf(text).filter((word) => !ignored.has(word)));
}

export const runtimePaths = ({ files }: Commit): string[] =>
  files
    .map(({ path }) => path)
    .filter((path) => !isProse(path) && !CI_SETTINGS.test(path) && !isTestPath(path));

function riskSignal(paths: string[]): Signal[] {
  for (const [kind, pattern] of Object.entries(RISKY_FILES)) {
    const path = paths.find((each) => pattern.test(each));
    if (path) return [{ weight: 0.6, reason: `changes ${kind} (\`${path}\`)` }];
  }
  return [];
}

function wordSignal(text: string, words: Set<string>): Signal[] {
  const spellings = new Map(partsOf(text).map((part) => [stem(part), part]));
  const shared = [...words].flatMap((word) => spellings.get(word) ?? []).slice(0, 3);
  if (shared.length === 0) return [];
  const quoted = shared.map((word) => `"${word}"`).join(', ');
  return [{ weight: 0.4 + 0.5 * shared.length, reason: `shares ${quoted} with the alert`, isTie: true }];
}

/** What a commit's content says for or against it, whenever it was deployed. */
export function commitSignals(commit: Commit, { words, service, redBuilds }: Clues): Signal[] {
  const paths = runtimePaths(commit);
  if (paths.length === 0) return [{ weight: HARMLESS, reason: 'changes only documents, tests or CI' }];

  const lines = sumOf(commit.files, ({ added, removed }) => (added ?? 0) + (removed ?? 0));
  const isWording = WORDING.test(commit.subject) && lines <= FEW_LINES && riskSignal(paths).length === 0;
  if (isWording || paths.every((path) => LOOKS.test(path)))
    return [{ weight: COSMETIC, reason: 'seems to change only wording or looks' }];

  const signals: Signal[] = [];
  const own = service ? paths.filter(service.owns) : [];
  if (service && own.length > 0) signals.push({ weight: 0.7, reason: `touches ${service.name}` });
  else if (service) signals.push({ weight: -1.5, reason: `touches no path of ${service.name}` });

  const telling = own.length > 0 ? own : paths;
  signals.push(
    ...riskSignal(telling),
    ...wordSignal(
      [commit.subject, ...telling.slice(0, 20).map((path) => path.replace(/\.\w+$/, ''))].join(' '),
      words,
    ),
  );
  const red = redBuilds.find((each) => commit.commit.startsWith(each.commit));
  if (red) signals.push({ weight: 0.7, reason: `its build ${red.job} #${red.number} was red`, isTie: true });
  return signals;
}
