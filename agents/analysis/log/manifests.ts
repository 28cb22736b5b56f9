import type { Row } from './rows.ts';

/** How each package manager says that it cannot install what was asked for, and the files that ask. */
const MANAGERS: { error: RegExp; manifest: RegExp }[] = [
  {
    error: /^npm (?:error|ERR!) |ERR_PNPM_|^error .*(?:lockfile|Couldn't find any versions)/,
    manifest: /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|\.npmrc)$/,
  },
  {
    error: /^go: |missing go\.sum entry|no required module provides/,
    manifest: /(?:^|\/)go\.(?:mod|sum|work)$/,
  },
  {
    error: /^error: (?:failed to (?:select a version|parse manifest)|no matching package|.*lock file)/,
    manifest: /(?:^|\/)Cargo\.(?:toml|lock)$/,
  },
  {
    error: /^ERROR: (?:Could not find a version|No matching distribution|Cannot install|Invalid requirement)/,
    manifest: /(?:^|\/)(?:(?:requirements|constraints)[^/]*\.txt|pyproject\.toml|setup\.(?:py|cfg))$/,
  },
  {
    error: /Could not (?:resolve (?:dependencies|all)|find artifact)|Non-(?:parseable|resolvable) .{0,10}POM/,
    manifest: /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml)$/,
  },
];

/** Of these paths, the one that tells the package manager that printed `cause` what to install. */
export function manifestBehind(cause: Row | undefined, paths: string[]): string | undefined {
  const manager = MANAGERS.find(({ error }) => cause && error.test(cause.text));
  return manager && paths.find((path) => manager.manifest.test(path));
}
