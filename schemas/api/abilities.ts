import { z } from 'zod';
import { CodeRequest } from '../editor.ts';
import { Principal } from './access.ts';

/** Each is the name of an MCP tool. */
export const Ability = z.enum([...CodeRequest.shape.task.options, 'fix']);
export type Ability = z.infer<typeof Ability>;

export const Abilities = Principal.pick({ name: true, role: true }).extend({
  can: z.array(Ability).describe('The MCP tools that would do their work, and not only say what they lack'),
  cannot: z.array(z.object({ ability: Ability, reason: z.string() })),
});
export type Abilities = z.infer<typeof Abilities>;
