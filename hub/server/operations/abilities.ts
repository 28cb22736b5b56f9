import { z } from 'zod';
import { Abilities, Ability } from '../../../schemas/api/abilities.ts';
import { ROLES_THAT_MAY } from '../../../schemas/api/roles.ts';
import type { AgentStatus } from '../../../schemas/api/routes.ts';
import { Name } from '../../../schemas/names.ts';
import type { Agents } from '../../pipeline/agents/agents.ts';
import { may, type Principal, sees } from '../../policy/access/principal.ts';
import type { Setup } from '../../policy/setup.ts';
import type { Feature } from '../feature.ts';
import { agentsServing } from '../mcp/serving.ts';
import { operation } from '../operation.ts';

interface Parts {
  setup: Setup;
  agents: Agents;
}

function whyUnable(agent: AgentStatus | undefined, tool: string): string | undefined {
  if (!agent) return 'no agent of this hub does that for editors';
  const lack = agent.grant?.unsupported.find(({ capability }) => capability === tool);
  return agent.grant?.refusal ?? (lack && `${agent.name} needs the tool "${tool}", but ${lack.reason}`);
}

export function abilities(parts: Parts): Feature {
  function whyNoFix(principal: Principal, project: string | undefined): string | undefined {
    const { setup } = parts;
    const meant = project ? [setup.project(project)] : [...setup.config.projects.values()];
    if (!meant.some((each) => each?.sandbox && sees(principal, each.name)))
      return 'the project has no sandbox';
    const fixer = agentsServing(parts, 'test_result').find(({ name }) => name === 'fix');
    return whyUnable(fixer, 'run_command');
  }

  function whyNot(ability: Ability, principal: Principal, project: string | undefined): string | undefined {
    if (!may(principal, 'develop')) return `it needs the role ${ROLES_THAT_MAY.develop.join(' or ')}`;
    if (project && !sees(principal, project)) return 'the token does not reach the project';
    return ability === 'fix'
      ? whyNoFix(principal, project)
      : whyUnable(agentsServing(parts, 'code_request')[0], 'model');
  }

  const list = operation({
    method: 'GET',
    path: '/abilities',
    summary: 'Tell what an editor can have done with this token, and why not the rest',
    permission: 'view',
    input: z.object({ project: Name.optional().describe('Left out, any that the token reaches') }),
    output: Abilities,
    run({ project }, principal) {
      const answer: Abilities = { name: principal.name, role: principal.role, can: [], cannot: [] };
      for (const ability of Ability.options) {
        const reason = whyNot(ability, principal, project);
        if (reason) answer.cannot.push({ ability, reason });
        else answer.can.push(ability);
      }
      return answer;
    },
  });
  return { operations: [list] };
}
