/** The path that users live on: a red build of a new pull request, through `triage`, to its comment. */
import { reportOf, syntheticRepository } from '../repository.ts';
import { startScene } from '../scene.ts';
import { type Contestant, medianMs, race } from './rounds.ts';
import { usageOfHub } from './usage.ts';

const FILES = 5;
const TESTS = 50;
/** Each has 1,200 runs an hour by default, which is enough for rounds of 1,000. */
const PROJECTS = ['shop', 'stock', 'search', 'login'];

async function startContestant(name: string, main: string) {
  const projects = PROJECTS.map((project) => ({ project, repository: syntheticRepository(FILES) }));
  const dirs = Object.fromEntries(projects.map(({ project, repository }) => [project, repository.dir]));
  const scene = await startScene(dirs, {}, main);

  const awaited = new Map<string, () => void>();
  scene.github.fault = ({ method, path }) => {
    if (method === 'POST') awaited.get(path)?.();
    return undefined;
  };

  /** Each build is of a commit of its own, and fails a test of its own. */
  function openPulls({ project, repository }: (typeof projects)[number], count: number) {
    const hosted = scene.github.repository(`acme/${project}`);
    const numbers = Array.from({ length: count }, (_, n) => hosted.pulls.length + 1 + n);
    return repository.pushPulls(numbers).map((commit) => {
      const { number } = hosted.openPull({ commits: [commit], baseCommit: repository.base });
      return async () => {
        const delivered = new Promise<void>((resolve) =>
          awaited.set(`/repos/acme/${project}/issues/${number}/comments`, resolve),
        );
        const query = `job=${project}/PR-${number}&build=1&commit=${commit}&pr=${number}`;
        await scene.post(`ci/junit?${query}`, reportOf(TESTS, number % FILES, `adds up ${number}`));
        return { delivered };
      };
    });
  }

  const prepare: Contestant['prepare'] = (count) => {
    const ofEach = projects
      .slice(0, count)
      .map((each) => openPulls(each, Math.ceil(count / projects.length)));
    let sent = 0;
    return async () => {
      const build = ofEach[sent++ % ofEach.length]?.shift();
      if (!build) throw new Error('More builds were sent than prepared');
      return build();
    };
  };
  return { name, scene, prepare, usage: () => usageOfHub(scene.hub) };
}

export async function measureBuilds(versions: Record<string, string>, count: number) {
  const contestants = [];
  for (const [name, main] of Object.entries(versions)) contestants.push(await startContestant(name, main));

  const rows: Record<string, object> = {};
  for (const { contestant, rate, used } of await race(contestants, count)) {
    rows[contestant.name] = { 'a second': rate, 'median ms': await medianMs(contestant, 15, 0), ...used };
    await contestant.scene.stop();
  }
  return rows;
}
