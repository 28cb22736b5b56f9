/**
 * The way of an event. Each stage hands it to the next through the journal, and never calls back.
 *
 *   server/http/hooks          takes a webhook
 *   pipeline/intake/receive    authenticates it, and its adapter translates it
 *   pipeline/intake/accept     routes the event and journals it, with a pending run for each route; then 202
 *   pipeline/dispatch          on the hub that owns its project, has queue/scheduler hand out what is pending
 *   pipeline/runs/runner       calls the agent over the bus, while runs/broker grants and records its tool calls;
 *                              journals the report, with a pending reply for each destination
 *   pipeline/replies/courier   posts it through the destination's adapter, and journals the receipt
 *   audit/upkeep               seals all of that, and in time lets it expire
 */

import { scoring } from './audit/grades/scoring.ts';
import { auditParts } from './audit/parts.ts';
import { housekeeping } from './audit/removal/housekeeping.ts';
import { auditUpkeep } from './audit/upkeep.ts';
import type { HubParts } from './open.ts';
import { dispatch } from './pipeline/dispatch.ts';
import { catchUp } from './pipeline/intake/catch-up.ts';
import { mounts } from './pipeline/runs/tools/mounts.ts';
import { LEAD, projectOf, shareOf } from './queue/ownership/shares.ts';
import type { Term } from './queue/ownership/term.ts';
import { branchStatus } from './server/branch/branch.ts';
import { consoleFeature } from './server/console/console.ts';
import type { Feature } from './server/feature.ts';
import { Listeners, type Listening } from './server/listeners.ts';
import { logins } from './server/logins/logins.ts';
import { mcpEndpoint } from './server/mcp/endpoint.ts';
import { observe } from './server/observe/observe.ts';
import { abilities } from './server/operations/abilities.ts';
import { accuracy } from './server/operations/accuracy.ts';
import { agentCredentials } from './server/operations/agent-credentials.ts';
import { approvals } from './server/operations/approvals.ts';
import { auditOperations } from './server/operations/audit.ts';
import { backup } from './server/operations/backup.ts';
import { chains } from './server/operations/chains.ts';
import { deadLetters } from './server/operations/dead-letters.ts';
import { doctor } from './server/operations/doctor.ts';
import { fixRequests } from './server/operations/fix.ts';
import { openHistory, testHistory } from './server/operations/flaky-tests.ts';
import { gate } from './server/operations/gate.ts';
import { keyManagement } from './server/operations/keys.ts';
import { machines } from './server/operations/machines.ts';
import { replay } from './server/operations/replay.ts';
import { routeControl } from './server/operations/routes.ts';
import { traces } from './server/operations/traces.ts';

function featuresOf(parts: HubParts): Feature[] {
  const auditing = auditParts(parts);
  const history = openHistory(parts);
  const features: Feature[] = [
    // The pipeline
    catchUp(parts),
    dispatch(parts),
    mounts(parts),
    testHistory(parts, history),
    gate(parts, history),
    approvals(parts),
    // The record
    auditUpkeep(parts, auditing),
    housekeeping(parts),
    { operations: auditOperations(parts, auditing) },
    traces(parts),
    replay(parts),
    chains(parts),
    scoring(parts, history),
    accuracy(parts),
    backup(parts),
    keyManagement(parts),
    // For people and their tools
    logins(parts),
    consoleFeature(parts),
    mcpEndpoint(parts),
    abilities(parts),
    branchStatus(parts),
    fixRequests(parts),
    routeControl(parts),
    deadLetters(parts),
    agentCredentials(parts),
    machines(parts),
    observe(parts),
  ];
  return [...features, doctor(parts, features)];
}

export class Hub {
  readonly #features: Feature[];
  readonly #listeners: Listeners;
  readonly #stopping = new AbortController();

  constructor(private readonly parts: HubParts) {
    this.#features = featuresOf(parts);
    this.#listeners = new Listeners(parts, this.#features);
  }

  async start(announce: (listening: Listening) => Promise<void>): Promise<Listening> {
    await Promise.all(this.#features.map((feature) => feature.start?.(this.#stopping.signal)));
    this.parts.ownership.start({
      isAble: () => !this.parts.index.whyUnusable && !this.parts.journal.whyStuck,
      shares: () => this.#shares(),
      perform: (share, term) => this.#perform(share, term),
    });
    return this.#listeners.open(announce);
  }

  /** Finishes the work in hand, or leaves it pending for another hub. */
  async stop(): Promise<void> {
    await Promise.all([this.#listeners.close(), this.parts.ownership.stop()]);
    this.#stopping.abort();
    for (const feature of this.#features) await feature.close?.();
    this.parts.agents.close();
    this.parts.journal.close();
  }

  /** Work may be pending for a project that has left the config. */
  #shares(): string[] {
    const { setup, index } = this.parts;
    return [
      ...setup.config.projects.keys(),
      undefined,
      ...index.tasks.heads().map(({ project }) => project),
    ].map(shareOf);
  }

  async #perform(share: string, term: Term): Promise<void> {
    // What the last holder finished must not look pending here.
    await this.parts.journal.caughtUp();
    await Promise.all(
      this.#features.map(({ lead, own }) => (share === LEAD ? lead?.(term) : own?.(projectOf(share), term))),
    );
  }
}
