import type { SandboxSettings } from '../../schemas/config/sandbox.ts';
import { isSecretPath } from '../../text/secrets/paths.ts';
import { globMatcher, withContents } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { isUnderMount } from './view.ts';
import { Workbench } from './workbench.ts';

const FIXTURE_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|test[-_]?data|test[-_]?fixtures|(__)?fixtures(__)?)\//i;
const KEY_OR_CERTIFICATE =
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$|(^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/i;

/** The files that a command gets: those that agents may see, and the keys that the tests need. */
export class Checkout {
  private constructor(
    readonly bench: Workbench,
    readonly isPatched: boolean,
    readonly tree: string,
    readonly files: { path: string; id: string }[],
    /** The files that are left out, those that look secret first. */
    readonly hidden: string[],
  ) {}

  static with<Result>(
    repository: Repository,
    edits: { rev?: string; patch: string },
    settings: SandboxSettings,
    work: (checkout: Checkout) => Promise<Result>,
  ): Promise<Result> {
    const isListed = globMatcher(withContents(settings.fixtures));
    const isFixture = (path: string) =>
      isListed(path) || (FIXTURE_FOLDER.test(path) && KEY_OR_CERTIFICATE.test(path));
    const isShown = (path: string) =>
      repository.policy.isShownByProject(path) && (!isSecretPath(path) || isFixture(path));

    return Workbench.with(repository, edits, async (bench) => {
      const all = await bench.files();
      const files = all.filter(({ path }) => isShown(path) && !isUnderMount(path, settings));
      const kept = new Set(files);
      const leftOut = all.filter((file) => !kept.has(file)).map(({ path }) => path);
      await bench.remove(leftOut);
      const hidden = leftOut
        .filter((path) => !isUnderMount(path, settings))
        .sort((a, b) => Number(isSecretPath(b)) - Number(isSecretPath(a)));
      return work(new Checkout(bench, edits.patch !== '', await bench.run(['write-tree']), files, hidden));
    });
  }

  /** A tar archive. */
  archive(): AsyncIterable<Buffer> {
    const { git, repository } = this.bench;
    return git.stream(['archive', '--format=tar', this.tree], { signal: repository.signal });
  }

  has(path: string): boolean {
    return this.files.some((file) => file.path === path);
  }

  async text(path: string): Promise<string> {
    return (await this.bench.run(['cat-file', 'blob', `${this.tree}:${path}`])).replace(/^\ufeff/, '');
  }
}
