/** A team at work in the made-up repository, and the score of what triage told it. */

import { Ci, type Job, type Upload } from './ci.ts';
import { type Break, type Commit, type Module, World } from './world.ts';

const CHANGES_A_DAY = 40;
const EXCUSES = ['flaky', 'already_broken', 'infrastructure'];

export const emptyScore = () => ({
  /** Pull requests that broke nothing, and those of them that were ever told "Likely this change". */
  innocent: 0,
  blamed: 0,
  /** Those of them that had a red build. */
  innocentAndRed: 0,
  /** Uploads in which a change's own break first failed a test. */
  breaks: 0,
  excused: 0,
  caught: 0,
  /** Uploads of pull requests that only flakes had failed. */
  flaky: 0,
  cleared: 0,
});
export type Score = ReturnType<typeof emptyScore>;

const isExcused = ({ verdict }: Upload) => EXCUSES.includes(verdict ?? '');

class Team {
  readonly #world: World;
  readonly #main: Commit[];
  readonly #mainJob: Job = { name: 'main', builds: 0 };
  /** Merged, but not yet built. */
  readonly #unbuilt: Commit[] = [];
  readonly #fixesDue = new Map<Break, number>();
  readonly ci: Ci;
  score = emptyScore();

  constructor(seed: number) {
    this.#world = new World(seed);
    this.#main = [this.#world.commit(undefined, this.#world.modules, [])];
    this.#unbuilt.push(this.#tip);
    this.ci = new Ci(
      this.#world,
      { isAffectedOnly: seed % 2 === 1, declaresParts: seed % 4 < 2 },
      () => this.#tip,
    );
  }

  get #tip(): Commit {
    return this.#main.at(-1) as Commit;
  }

  async work(number: number): Promise<void> {
    const world = this.#world;
    this.ci.time += 86_400_000 / CHANGES_A_DAY;
    if (world.chance(0.01)) world.addFlake();
    if (world.chance(0.01)) world.flakes.delete(world.pick([...world.flakes.keys()]));
    // Sometimes the next pull request is built before the last merge is.
    if (world.chance(0.8)) await this.#buildMain();

    const size = world.chance(0.12) ? 0 : world.between(1, 3);
    const modules = Array.from({ length: size }, () => world.pick(world.modules));
    const own = size > 0 && world.chance(0.15) ? world.breakBy(modules) : undefined;
    const isMended = await this.#review(
      { name: `PR-${number}`, pullRequest: number, builds: 0 },
      modules,
      own,
    );
    this.#merge(modules, [...this.#tip.breaks, ...(own && !isMended ? [own] : [])]);
    if (own && !isMended) this.#fixesDue.set(own, number + world.between(1, 15));

    for (const [broken, due] of this.#fixesDue) {
      if (due > number) continue;
      this.#fixesDue.delete(broken);
      this.#merge(
        [broken.test.module],
        this.#tip.breaks.filter((other) => other !== broken),
      );
    }
  }

  /** One branch in seven is stale. Returns whether its break was mended, which one in ten is not. */
  async #review(job: Job, modules: Module[], own: Break | undefined): Promise<boolean> {
    const { chance, between } = this.#world;
    const behind = chance(1 / 7) ? between(5, 60) : between(0, 3);
    const base = this.#main[Math.max(0, this.#main.length - 1 - behind)] as Commit;
    let head = base;
    const push = async (breaks: Break[]) => {
      head = this.#world.commit(head, modules, breaks);
      const uploads = await this.ci.build(job, head, modules);
      if (uploads.length > 0 && chance(0.5)) uploads.push(...(await this.ci.build(job, head, modules)));
      return uploads;
    };

    const uploads = chance(0.3) ? await push(base.breaks) : [];
    uploads.push(...(await push(own ? [own, ...base.breaks] : base.breaks)));
    const isMended = own !== undefined && chance(0.9);
    if (isMended) uploads.push(...(await push(base.breaks)));
    this.#count(uploads, own);
    return isMended;
  }

  #count(uploads: Upload[], own: Break | undefined): void {
    const { score } = this;
    const first = own && uploads.find(({ causes }) => causes.includes(own));
    if (first) {
      score.breaks++;
      score.excused += Number(isExcused(first));
      score.caught += Number(first.verdict === 'new');
    } else if (!own) {
      score.innocent++;
      score.innocentAndRed += Number(uploads.length > 0);
      score.blamed += Number(uploads.some(({ verdict }) => verdict === 'new'));
    }
    const flaky = uploads.filter(({ causes }) => causes.every((cause) => cause === undefined));
    score.flaky += flaky.length;
    score.cleared += flaky.filter(isExcused).length;
  }

  #merge(modules: Module[], breaks: Break[]): void {
    this.#main.push(this.#world.commit(this.#tip, modules, breaks));
    this.#unbuilt.push(this.#tip);
  }

  async #buildMain(): Promise<void> {
    for (const commit of this.#unbuilt.splice(0)) {
      const uploads = await this.ci.build(this.#mainJob, commit, commit.modules);
      if (uploads.length > 0 && this.#world.chance(0.2))
        await this.ci.build(this.#mainJob, commit, commit.modules);
    }
  }
}

/** The hub starts with no history, so the first changes are scored apart. */
export async function simulate(seed: number, changes: { first: number; later: number }) {
  const team = new Team(seed);
  const first = team.score;
  for (let number = 1; number <= changes.first + changes.later; number++) {
    if (number === changes.first + 1) team.score = emptyScore();
    await team.work(number);
  }
  team.ci.store.index.close();
  return { first, later: team.score };
}
