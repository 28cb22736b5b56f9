import { environmentIn, isDeployedTo } from '../../../schemas/environment.ts';
import type { IncidentEvent } from '../../../schemas/events.ts';
import { shortCommit } from '../../../text/wording.ts';
import type { Index } from '../../store/index/index.ts';
import { refOf } from '../../store/index/refs.ts';
import type { TraceFilter } from '../../store/index/traces.ts';
import type { Journal } from '../../store/journal/journal.ts';
import { loadSubject, type Subject } from '../../store/journal/subject.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { Commits } from './commits.ts';
import { type Lead, leadsIn } from './leads.ts';

interface Parts {
  keyring: Keyring;
  index: Index;
  journal: Journal;
}

const NEIGHBOURS = 30;
const SHIPPED_COMMITS = 10;
const PULL_REQUESTS_SEARCHED = 10;
const COMMITS_SEARCHED = 100;
const BEFORE_AN_ALERT_MS = 2 * 3_600_000;

/** Traces of the subject's project just before or after it, nearest first. */
async function neighbours(
  parts: Pick<Parts, 'index' | 'journal'>,
  subject: Subject,
  side: 'before' | 'after',
  filter: Partial<TraceFilter>,
) {
  const found = parts.index.traces.find({
    projects: [subject.project],
    [side]: subject.sequence,
    oldestFirst: side === 'after',
    limit: NEIGHBOURS,
    ...filter,
  });
  return (await Promise.all(found.map((trace) => loadSubject(parts, trace)))).filter(
    (each) => each !== undefined,
  );
}

/** When it happened, which may be long before its webhook came. */
const timeOf = ({ event }: Subject) => Date.parse(event.timestamp);

const firingOf = ({ alerts, status, timestamp }: IncidentEvent) =>
  alerts
    .filter((alert) => alert.status === status)
    .reduce(
      (first, { starts_at }) => Math.min(first, Date.parse(starts_at ?? timestamp)),
      Date.parse(timestamp),
    );

/** Deployments that were reported about the same time as the subject, before or after. The latest to happen first. */
async function deploymentsAround(parts: Parts, subject: Subject, service: string | undefined) {
  const filter = { type: 'deployment', refs: service ? [refOf(parts.keyring, 'service', service)] : [] };
  const [earlier, later] = await Promise.all([
    neighbours(parts, subject, 'before', filter),
    neighbours(parts, subject, 'after', filter),
  ]);
  return [...earlier, ...later].sort((a, b) => timeOf(b) - timeOf(a) || b.sequence - a.sequence);
}

/** Those of them that went to where the alert comes from. */
const deploymentsFor = async (
  parts: Parts,
  subject: Subject,
  alert: IncidentEvent,
  service: string | undefined,
) =>
  (await deploymentsAround(parts, subject, service)).filter(
    ({ event }) => event.type === 'deployment' && isDeployedTo(event, environmentIn(alert.labels)),
  );

/** The other end of the same alert, and the deployment of its service just before it. Never the service's whole past. */
export async function alertLeads(parts: Parts, subject: Subject): Promise<Lead[]> {
  const { event } = subject;
  if (event.type !== 'incident_analysis') return [];
  const leads: Lead[] = [];
  const { alertname } = event.labels;
  const isFiring = event.status === 'firing';

  if (alertname && event.series) {
    const refs = [refOf(parts.keyring, 'alertname', alertname)];
    const near = await neighbours(parts, subject, isFiring ? 'after' : 'before', {
      refs,
      status: isFiring ? 'resolved' : 'firing',
    });
    const other = near.find((each) => each.event.series?.key === event.series?.key);
    if (other)
      leads.push({ to: other.trace, why: 'the same alert fired and was resolved', isWeak: isFiring });
  }

  const { service } = event.refs;
  if (isFiring && service) {
    const fired = firingOf(event);
    const deployment = (await deploymentsFor(parts, subject, event, service)).find(
      (each) => timeOf(each) <= fired && timeOf(each) > fired - BEFORE_AN_ALERT_MS,
    );
    if (deployment)
      leads.push({
        to: deployment.trace,
        why: `${service} was deployed less than two hours before the alert`,
        isWeak: true,
      });
  }
  return leads;
}

/** The first of these deployments, oldest first, that contains a commit. */
async function firstToShip(
  deployments: Subject[],
  commit: string,
  commits: Commits,
): Promise<Subject | undefined> {
  let first: Subject | undefined;
  for (let [low, high] = [0, deployments.length]; low < high; ) {
    const middle = Math.floor((low + high) / 2);
    const deployment = deployments[middle];
    const deployed = deployment?.event.refs.commit;
    if (deployed && (await commits.isAncestor(deployment, commit, deployed)))
      [first, high] = [deployment, middle];
    else low = middle + 1;
  }
  return first;
}

/** The deployment of the subject's commit. It ships others' work too, so the chain ends there. */
export async function shipmentLeads(
  parts: Pick<Parts, 'index' | 'journal'>,
  subject: Subject,
  commits: Commits,
): Promise<Lead[]> {
  const { commit } = subject.event.refs;
  if (!commit || (subject.type !== 'review_code' && subject.type !== 'test_result')) return [];
  const first = await firstToShip(
    await neighbours(parts, subject, 'after', { type: 'deployment' }),
    commit,
    commits,
  );
  return first
    ? [{ to: first.trace, why: `the deployment contains commit ${shortCommit(commit)}`, isWeak: true }]
    : [];
}

/** The pull request and the deployment that brought a report's best suspect, which is seldom the head of either. */
export async function originLeads(parts: Parts, subject: Subject, commits: Commits): Promise<Lead[]> {
  const suspect = subject.suspects.find(({ rank }) => rank === 0);
  if (!suspect) return [];
  const why = `${suspect.agent} suspects commit ${shortCommit(suspect.commit)}`;
  const before = (type: string) => neighbours(parts, subject, 'before', { type });
  const leads: Lead[] = [];

  const { event: alert } = subject;
  if (alert.type === 'incident_analysis') {
    const own = await deploymentsFor(parts, subject, alert, suspect.service ?? alert.refs.service);
    const all = own.length > 0 ? own : await deploymentsFor(parts, subject, alert, undefined);
    // What came after the alert may be a rollback, which no longer contains the commit.
    const inTime = all.filter((each) => timeOf(each) <= firingOf(alert));
    const deployment = await firstToShip(
      (inTime.length > 0 ? inTime : all).reverse(),
      suspect.commit,
      commits,
    );
    if (deployment)
      leads.push({ to: deployment.trace, why: `${why}, which the deployment contains`, isWeak: true });
  }

  const seen = new Set<number>();
  for (const { trace, event } of [...(await before('review_code')), ...(await before('test_result'))]) {
    const { commit: rev, pull_request: pull } = event.refs;
    if (!rev || !pull?.base_commit || seen.has(pull.number)) continue;
    if (seen.add(pull.number).size > PULL_REQUESTS_SEARCHED) break;
    const brought = await commits.log(subject, { rev, after: pull.base_commit, limit: COMMITS_SEARCHED });
    if (brought?.some(({ commit }) => commit.startsWith(suspect.commit)))
      return [...leads, { to: trace, why: `${why}, which pull request #${pull.number} brought` }];
  }
  return leads;
}

/** What a deployment added to the one before it in the same place. */
export async function shippedCommitLeads(parts: Parts, subject: Subject, commits: Commits): Promise<Lead[]> {
  const { event } = subject;
  if (event.type !== 'deployment' || !event.refs.commit) return [];
  const previous = (await deploymentsAround(parts, subject, event.refs.service)).find(
    (each) =>
      (timeOf(each) - timeOf(subject) || each.sequence - subject.sequence) < 0 &&
      each.event.type === 'deployment' &&
      each.event.environment === event.environment &&
      each.event.refs.service === event.refs.service,
  );
  const after = previous?.event.refs.commit;
  const shipped = after
    ? await commits.log(subject, { rev: event.refs.commit, after, limit: SHIPPED_COMMITS })
    : [];
  return (shipped ?? []).flatMap((commit): Lead[] => {
    const why = `the deployment brought commit ${shortCommit(commit.commit)}`;
    return [{ to: ['commit', commit.commit], why }, ...leadsIn(commit, `${why}, whose message`)];
  });
}
