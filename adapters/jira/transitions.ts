import { z } from 'zod';
import { issuePath, type JiraApi } from './api.ts';
import { Id, lenient } from './issue.ts';

const Resolution = z.object({
  required: z.boolean(),
  allowedValues: z.array(z.object({ id: Id, name: z.string() })),
});

const Transitions = z.object({
  transitions: z.array(
    z.object({
      id: Id,
      name: z.string(),
      to: lenient(
        z.object({ name: lenient(z.string()), statusCategory: lenient(z.object({ key: z.string() })) }),
      ),
      fields: lenient(z.object({ resolution: lenient(Resolution) })),
    }),
  ),
});

/** Workflows name their statuses freely, but each is in one of Jira's three categories. */
const CATEGORIES = { open: ['new', 'indeterminate'], closed: ['done'] };

interface Goal {
  state: keyof typeof CATEGORIES;
  /** Of the transition or of the status that it leads to. Left out, the first that leads to the state is taken. */
  name: string | undefined;
  /** Picks the resolution, where the step wants one. If none has such a name, the site's first is taken. */
  resolution?: RegExp;
}

function resolutionFor(field: z.infer<typeof Resolution> | undefined, wanted: RegExp) {
  if (!field?.required) return undefined;
  const chosen = field.allowedValues.find(({ name }) => wanted.test(name)) ?? field.allowedValues[0];
  return chosen && { resolution: { id: chosen.id } };
}

/** Returns false if the workflow offers no such step from where the issue is. */
export async function transition(
  { http }: JiraApi,
  key: string,
  { state, name, resolution = /^(done|fixed|resolved)$/i }: Goal,
  signal: AbortSignal,
): Promise<boolean> {
  const path = `${issuePath(key)}/transitions`;
  const { transitions } = await http.json(Transitions, {
    path,
    query: { expand: 'transitions.fields' },
    signal,
  });
  const [chosen] = name
    ? transitions.filter((each) =>
        [each.name, each.to?.name].some((own) => own?.toLowerCase() === name.toLowerCase()),
      )
    : CATEGORIES[state].flatMap((category) =>
        transitions.filter(({ to }) => to?.statusCategory?.key === category),
      );
  if (!chosen) return false;
  const json = {
    transition: { id: chosen.id },
    fields: resolutionFor(chosen.fields?.resolution, resolution),
  };
  await http.send({ method: 'POST', path, json, signal });
  return true;
}
