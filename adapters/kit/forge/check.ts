import { messageOf } from '../../../schemas/errors.ts';
import type { Check } from '../../../schemas/ports/adapter.ts';
import type { Forge } from './forge.ts';
import { first, wasAnswered } from './rest.ts';

async function checkCredential(forge: Forge): Promise<Check> {
  const subject = 'credential';
  try {
    return { subject, ok: true, detail: `comments appear as ${await forge.login()}` };
  } catch (error) {
    if (wasAnswered(error, 403))
      return { subject, ok: true, detail: 'it is accepted, but may not ask whose it is' };
    const fix = wasAnswered(error, 401)
      ? 'Check that the token or key is right and has not expired.'
      : "Check that url is the base of the forge's API.";
    return { subject, ok: false, detail: `${messageOf(error)}. ${fix}` };
  }
}

async function checkRepository(forge: Forge, name: string): Promise<Check> {
  const subject = `repository ${name}`;
  try {
    const repository = forge.repository(name);
    const permissions = await repository.permissions();
    await first(repository.openPullRequests(), () => true);
    return { subject, ...permissions };
  } catch (error) {
    const fix = 'Check repo.name, and give the token or app access to this repository and its pull requests.';
    return { subject, ok: false, detail: `${messageOf(error)}. ${fix}` };
  }
}

export async function check(forge: Forge, names: string[]): Promise<Check[]> {
  const credential = await checkCredential(forge);
  const checks = [credential];
  if (credential.ok) for (const name of names) checks.push(await checkRepository(forge, name));
  return checks;
}
