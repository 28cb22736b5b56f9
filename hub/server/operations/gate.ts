import { z } from 'zod';
import { GateDecision, GateTrial, QuarantinedTest } from '../../../schemas/api/gate.ts';
import { QuarantineTime } from '../../../schemas/config/gate.ts';
import type { Project } from '../../../schemas/config/project.ts';
import { BadInput, NotFound } from '../../../schemas/errors.ts';
import { CommitId, Name } from '../../../schemas/names.ts';
import { findMeant } from '../../audit/traces/find.ts';
import { projectsFor } from '../../audit/traces/summary.ts';
import type { Chores } from '../../basics/chores.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { commitBuilds } from '../../pipeline/gate/commit-builds.ts';
import { readDecision } from '../../pipeline/gate/decisions.ts';
import { Quarantine } from '../../pipeline/gate/quarantine.ts';
import { rerunOnce } from '../../pipeline/gate/reruns.ts';
import { keepTickets } from '../../pipeline/gate/tickets.ts';
import { Trial } from '../../pipeline/gate/trial.ts';
import type { Toolbox } from '../../pipeline/runs/tools/toolbox.ts';
import { type Principal, sees } from '../../policy/access/principal.ts';
import { gateAgents } from '../../policy/routing/routes.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Index } from '../../store/index/index.ts';
import { actionRecord, recordChange } from '../../store/journal/actions.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { Keyring } from '../../store/keys/keyring.ts';
import type { State } from '../../store/state/state.ts';
import type { TestHistory } from '../../store/test-history/history.ts';
import { findFailedTest, theOneNamed } from '../../store/test-history/named.ts';
import type { Feature } from '../feature.ts';
import { operation } from '../operation.ts';
import { Moment } from './moment.ts';

interface Parts {
  setup: Setup;
  chores: Chores;
  keyring: Keyring;
  state: State;
  index: Index;
  journal: Journal;
  agents: Agents;
  toolbox: Toolbox;
}

const REVIEW_EVERY_MS = 5000;
const project = Name.optional();

/** The gate's tools, its decisions and trials, and quarantine. */
export function gate(parts: Parts, history: TestHistory): Feature {
  const { index, journal, agents, chores } = parts;
  const quarantine = new Quarantine(parts, history);
  const closing = new AbortController();
  parts.toolbox.add({
    commit_builds: ({ base }, { event, signal }) => commitBuilds(parts, history, { event, base, signal }),
    quarantined_tests: (_, { event }) => quarantine.among(event),
    rerun_once: (_, scope) => rerunOnce(parts, scope),
  });

  function projectsOf(principal: Principal, name: string | undefined): Project[] {
    const all = [...parts.setup.config.projects.values()].filter((each) => sees(principal, each.name));
    const found = all.filter((each) => name === undefined || each.name === name);
    if (name !== undefined && found.length === 0) throw new NotFound(`there is no project "${name}"`);
    return found;
  }

  function oneProject(principal: Principal, name: string | undefined): Project {
    const [only, another] = projectsOf(principal, name);
    if (!only || another) throw new BadInput('name the project');
    return only;
  }

  async function listed(of: Project, id: string): Promise<QuarantinedTest> {
    const found = (await quarantine.list(of)).find((each) => each.id === id);
    if (!found) throw new NotFound(`no test "${id}" is in quarantine in ${of.name}`);
    return found;
  }

  const decisions = operation({
    method: 'GET',
    path: '/gate/decisions',
    summary: "List the gate's decisions, newest first",
    permission: 'view',
    input: z.object({
      project,
      commit: CommitId.optional(),
      before: z.coerce.number().int().optional(),
      limit: z.coerce.number().int().min(1).max(200).default(50),
    }),
    output: z.object({
      decisions: z.array(GateDecision),
      older: z.int().optional().describe('If there are more, pass this as `before`'),
    }),
    async run({ project, commit, before, limit }, principal) {
      const [agent = ''] = gateAgents('test_result', agents.declarations());
      const projects = projectsFor(parts, principal, project);
      const filter = { projects, type: 'test_result', agent, before, limit: limit + 1 };
      const found = commit
        ? await findMeant(parts, { ref: ['commit', commit] }, filter)
        : index.traces.find(filter);
      const traces = found.slice(0, limit);
      return {
        decisions: (await Promise.all(traces.map((each) => readDecision(journal, each, agent)))).flat(),
        older: found.length > limit ? traces.at(-1)?.sequence : undefined,
      };
    },
  });

  const trial = operation({
    method: 'POST',
    path: '/gate/try',
    summary: 'Say what the gate would have excused in past builds, and what came of that',
    permission: 'develop',
    input: z.object({ project, since: Moment.prefault('30d') }),
    output: z.object({ trials: z.array(GateTrial) }),
    async run({ project, since }, principal) {
      const trials = [];
      for (const each of projectsOf(principal, project)) {
        await recordChange(parts, actionRecord(principal, 'try the gate of', each.name), each.name);
        trials.push(await new Trial(parts, history, each, closing.signal).since(since));
      }
      return { trials };
    },
  });

  const list = operation({
    method: 'GET',
    path: '/quarantine',
    summary: 'List the tests in quarantine, and those that left it in the last 30 days',
    permission: 'view',
    input: z.object({ project }),
    output: z.object({ tests: z.array(QuarantinedTest) }),
    run: async ({ project }, principal) => ({
      tests: (await Promise.all(projectsOf(principal, project).map((each) => quarantine.list(each)))).flat(),
    }),
  });

  const begin = operation({
    method: 'POST',
    path: '/quarantine',
    summary: 'Put a test that has failed lately in quarantine',
    permission: 'develop',
    input: z.object({
      project,
      test: z.string().min(1).max(2000).describe('CLASS.NAME, or as much of its end as tells it apart'),
      reason: z.string().trim().min(1).max(500),
      for: QuarantineTime.optional(),
    }),
    output: QuarantinedTest,
    async run({ project, test, reason, for: forMs }, user) {
      const of = oneProject(user, project);
      const failure = await findFailedTest(journal, await history.ledgerOf(of.name), test);
      await quarantine.begin(of, failure, { user, reason, forMs }, closing.signal);
      return listed(of, failure.id);
    },
  });

  const end = operation({
    method: 'POST',
    path: '/quarantine/end',
    summary: "End a test's quarantine",
    permission: 'develop',
    input: z.object({
      project,
      test: z.string().min(1).max(2000).describe('Its id, or its name as for a quarantine'),
    }),
    output: QuarantinedTest,
    async run({ project, test }, user) {
      const of = oneProject(user, project);
      const held = (await quarantine.list(of)).filter(({ ended }) => !ended);
      const { id } = held.find((each) => each.id === test) ?? theOneNamed(test, held, 'is in quarantine');
      await quarantine.end(of, id, `${user.name} ended it`, user);
      return listed(of, id);
    },
  });

  return {
    operations: [decisions, trial, list, begin, end],
    async own(name, term) {
      if (name === undefined) return;
      let seen = 0;
      async function run() {
        const of = parts.setup.project(name);
        if (!of?.gate || of.name !== name) return;
        seen = await quarantine.review(of, seen, term.ending);
        await keepTickets(parts, quarantine, of, term);
      }
      await chores.repeat(
        { name: `keep the quarantine of ${name}`, everyMs: REVIEW_EVERY_MS, run },
        term.ending,
      );
    },
    close: () => closing.abort(),
  };
}
