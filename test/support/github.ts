import { startGitHub } from '../../cli/demo/stand-ins/github.ts';
import type { TestRepository } from './git.ts';
import { cleanUp } from './scratch.ts';

/** The stand-in for GitHub, hosting `acme/shop`. It keeps no commits, so it looks up a branch in the real repository. */
export async function gitHubHosting(repo: TestRepository, token: string) {
  const branches = new Proxy({}, { get: (_, name) => repo.git('rev-parse', String(name)) });
  const github = await startGitHub({
    token,
    repositories: { 'acme/shop': { maintainers: ['dana'], branches } },
  });
  cleanUp(github.close);
  return github;
}
