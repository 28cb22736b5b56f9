import { expect } from 'vitest';
import type { Sent } from './load.ts';
import type { World } from './world.ts';

function* webhookViolations({ sink }: World, sent: Sent) {
  const ids = new Map<string, Set<unknown>>();
  for (const { json, headers } of sink.requests)
    ids.set(json.trace_id, (ids.get(json.trace_id) ?? new Set()).add(headers['webhook-id']));
  for (const [name, trace] of sent.alerts) {
    if (!ids.has(trace)) yield `lost: ${name}, trace ${trace}`;
    else if (ids.get(trace)?.size !== 1) yield `a repeat changed its id: ${name}`;
  }
}

function* threadViolations({ jira, github }: World, sent: Sent) {
  const exactlyOne = (what: string, { length }: unknown[]) =>
    length === 1 ? [] : [`${length === 0 ? 'lost' : 'doubled'}: ${what}`];
  for (const key of sent.issues) yield* exactlyOne(`the comment on ${key}`, jira.site.issue(key).comments);
  for (const name of sent.incidents)
    yield* exactlyOne(
      `the ticket for ${name}`,
      jira.site.issues.filter(({ summary }) => summary.includes(name)),
    );
  for (const [pull, jobs] of sent.builds) {
    const { comments } = github.repository('acme/shop').pull(pull);
    yield* exactlyOne(`the comment on pull request ${pull}`, comments);
    for (const build of jobs.values())
      if (comments.length === 1 && !comments[0].body.includes(`Build ${build} failed`))
        yield `stale: pull request ${pull} does not show build ${build}`;
  }
}

/** A second question proves that the answer to the first was recorded, so the first may not come again. */
function* modelViolations({ model }: World) {
  const recorded = new Set<string>();
  for (const { text } of model.requests) {
    const [, which, trace] = text.match(/(first|second) ([0-9a-f]{32})/) ?? [];
    if (which === 'second') recorded.add(trace);
    else if (recorded.has(trace)) yield `a recorded model call was repeated: trace ${trace}`;
  }
}

/** Knows only what senders and destinations saw. */
export const violations = (world: World, sent: Sent): string[] => [
  ...(sent.split > 0 ? [`${sent.split} webhooks' copies were given different traces`] : []),
  ...webhookViolations(world, sent),
  ...threadViolations(world, sent),
  ...modelViolations(world),
];

/** Waits until the hubs have nothing left to do, so that no double can still be on its way. */
export async function quiescence({ hubs }: World, timeout = 180_000) {
  const backlog = async (hub: World['hubs'][0]) =>
    (await hub.api('GET', '/routes')).routes.reduce(
      (sum, route) => sum + route.pending_runs + route.pending_replies,
      0,
    );
  await expect
    .poll(() => Promise.all(hubs.map(backlog)), { timeout, interval: 500 })
    .toEqual(hubs.map(() => 0));
}
