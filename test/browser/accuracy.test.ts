import { expect, test } from 'vitest';
import { tokenFor } from '../support/mcp.ts';
import { twoProjects } from '../support/two-projects.ts';
import { button, main, textOf, visit } from './pages.ts';

test('a developer marks an answer on its trace, and a viewer finds it behind its figure', async () => {
  const { hub, fire, reportWith } = await twoProjects();
  const as = async (role: string, path: string) =>
    visit(hub, path, { token: await tokenFor(hub, role, role, 'shop') });
  const viewer = await as('viewer', '/accuracy');
  await main(viewer).toContain('No answers in this period');

  reportWith({ verdict: 'no_change' });
  const [{ trace_id }] = await Promise.all([fire('Marked'), fire('Unmarked'), fire('Hidden', 'bank')]);
  const page = await as('developer', `/traces/${trace_id}`);
  const grade = page.getByRole('region', { name: 'Grade of the answer by mine' });
  await textOf(grade).toContain('Nobody has marked it');
  await button(grade, 'Right').click();
  await textOf(grade.locator('.lamp')).toBe('Right');
  await button(grade, 'Unmark').click();
  await textOf(grade.locator('.lamp')).toBe('Unknown');
  await grade.getByLabel('Why').fill('It was <b>the release</b>');
  await button(grade, 'Wrong').dblclick();
  await textOf(grade.locator('.lamp')).toBe('Wrong');

  await viewer.reload();
  const row = viewer.getByRole('row', { name: 'no change' });
  await textOf(row).toMatch(/0\s+1\s+1\s+0% of 1/);
  await main(viewer).not.toContain('bank');
  await row.getByRole('link', { name: '1 wrong' }).click();
  await main(viewer).toContain('developer marked it wrong. It was <b>the release</b>');
  await main(viewer).not.toContain('Unmarked');

  await viewer.getByRole('link', { name: /Seen: Marked/ }).click();
  await textOf(viewer.getByRole('region', { name: 'Grade of the answer by mine' })).toContain('Wrong');
  expect(await button(viewer, 'Right').count()).toBe(0);
  expect((await hub.api('GET', `/traces/${trace_id}/grades`)).cases[0].grounds).toHaveLength(3);
});
