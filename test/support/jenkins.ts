import { type Received, startSink } from './http.ts';

const LOGIN = { user: 'signalbox', token: 'jenkins-api-token' };

type Tree = Record<string, { inner?: Tree; range?: number[] }>;

/** Reads `a,b[c,d]{0,5}`, and throws where Jenkins would. */
function parseTree(text: string): Tree {
  const tokens = text.match(/\w+|\{\d+,\d+\}|./g) ?? [];
  function fields(): Tree {
    const tree: Tree = {};
    do {
      const name = tokens.shift() ?? '';
      if (!/^\w+$/.test(name)) throw new Error('expected a name');
      tree[name] = {};
      if (tokens[0] === '[' && tokens.shift()) {
        tree[name].inner = fields();
        if (tokens.shift() !== ']') throw new Error('expected ]');
      }
      if (tokens[0]?.startsWith('{')) tree[name].range = tokens.shift()?.match(/\d+/g)?.map(Number);
    } while (tokens[0] === ',' && tokens.shift());
    return tree;
  }
  const tree = fields();
  if (tokens.length > 0) throw new Error('expected the end');
  return tree;
}

/** Only what was asked for, and `_class`. */
function prune(value: any, tree: Tree = {}): any {
  if (Array.isArray(value)) return value.map((item) => prune(item, tree));
  if (value === null || typeof value !== 'object') return value;
  const asked = Object.entries(tree).map(([name, { inner, range }]) => [
    name,
    prune(range ? value[name]?.slice(...range) : value[name], inner),
  ]);
  return { _class: value._class, ...Object.fromEntries(asked) };
}

const jobPath = (job: string) =>
  job
    .split('/')
    .map((part) => (part.includes('=') ? `${part}/` : `job/${encodeURIComponent(part)}/`))
    .join('');

const page = (status: number) => ({ status, body: `<html><body>Error ${status}</body></html>` });

export const checkout = (url: string, SHA1: string, branch = 'refs/remotes/origin/main') => ({
  _class: 'hudson.plugins.git.util.BuildData',
  remoteUrls: [url],
  lastBuiltRevision: { SHA1, branch: [{ SHA1, name: branch }] },
});

/** Of a pull request in a multibranch project on GitLab or Gitea. */
export const mergeRevision = (head: string, target: string) => ({
  _class: 'jenkins.scm.api.SCMRevisionAction',
  revision: { origin: { hash: head }, target: { hash: target } },
});

/** Of a build that the GitLab plugin started. A push has a `lastCommit` too. */
export const gitLabCause = (mergeRequestIid: number | null, lastCommit: string) => ({
  _class: 'hudson.model.CauseAction',
  causes: [{ shortDescription: 'Rebuilt' }, { data: { mergeRequestIid, lastCommit } }],
});

export const parameters = (values: object) => ({
  _class: 'hudson.model.ParametersAction',
  parameters: Object.entries(values).map(([name, value]) => ({ name, value })),
});

/** What the Notification plugin posts for a Pipeline, whose commit it never knows. `build` overrides its fields. */
export function notification(job: string, number: number, build: object = {}) {
  const url = `${jobPath(job)}${number}/`;
  return {
    name: job.split('/').at(-1),
    url: jobPath(job),
    build: {
      number,
      queue_id: 100 + number,
      scm: { changes: [], culprits: [] },
      url,
      full_url: `https://jenkins.example.com/${url}`,
      phase: 'FINALIZED',
      status: 'FAILURE',
      log: '',
      artifacts: {},
      ...build,
    },
  };
}

/**
 * A stateful stand-in for Jenkins under the context path /jenkins. It wants an API token and a `tree`,
 * finds a job only by its exact escaping, answers errors in HTML, and redirects after a write.
 */
export async function startJenkins() {
  const jobs = new Map<
    string,
    { actions: object[]; builds: any[]; property?: object[]; inQueue?: boolean }
  >();
  const multibranch = new Set<string>();

  function folder(name: string): object | undefined {
    const prefix = name && `${name}/`;
    const inside = [...jobs.keys()].filter((job) => job.startsWith(prefix));
    const children = new Set(inside.map((job) => job.slice(prefix.length).split('/')[0]));
    if (name && children.size === 0) return undefined;
    return {
      _class: multibranch.has(name) ? 'jenkins.branch.WorkflowMultiBranchProject' : 'Folder',
      jobs: [...children].map((child) => ({ name: child, ...item(prefix + child) })),
    };
  }

  function item(name: string): object | undefined {
    const job = jobs.get(name);
    if (!job) return folder(name);
    const builds = job.builds.toSorted((a, b) => b.number - a.number);
    const lastStableBuild = builds.find(({ result }) => result === 'SUCCESS') ?? null;
    return { ...job, builds, lastBuild: builds[0] ?? null, lastStableBuild };
  }

  function respond({ method, url, headers, text }: Received) {
    const { pathname, searchParams } = new URL(url, 'http://jenkins');
    const login = `Basic ${btoa(`${LOGIN.user}:${LOGIN.token}`)}`;
    if (headers.authorization !== login) return page(headers.authorization ? 401 : 403);

    const [, path, number, action] =
      /^\/jenkins\/((?:job\/[^/]+\/|[^/]+=[^/]+\/)*)(?:(\d+)\/)?(.*)$/.exec(pathname) ?? [];
    if (path === undefined) return page(404);
    const name = [...path.matchAll(/(?:job\/)?([^/]+)\//g)]
      .map(([, part = '']) => decodeURIComponent(part))
      .join('/');
    const build = jobs.get(name)?.builds.find((each) => String(each.number) === number);
    if (number && !build) return page(404);

    if (build && action === 'submitDescription') {
      if (method !== 'POST') return page(405);
      if (!jenkins.mayUpdate) return page(403);
      build.description = new URLSearchParams(text).get('description');
      return { status: 302, headers: { location: build.url } };
    }
    const job = jobs.get(name);
    if (job && !build && (action === 'build' || action === 'buildWithParameters')) {
      if (method !== 'POST') return page(405);
      if (!jenkins.mayBuild) return page(403);
      if (!!job.property !== (action === 'buildWithParameters')) return page(400);
      job.inQueue = true;
      jenkins.started.push({ job: name, parameters: Object.fromEntries(new URLSearchParams(text)) });
      return { status: 201, headers: { location: `/jenkins/queue/item/${jenkins.started.length}/` } };
    }
    if (build && action === 'consoleText') return { body: build.log };
    const model = {
      'api/json': () => build ?? item(name),
      'testReport/api/json': () => build?.testReport,
      'whoAmI/api/json': () => ({ name: LOGIN.user }),
    }[action ?? '']?.();
    if (!model) return page(404);
    try {
      return { body: JSON.stringify(prune(model, parseTree(searchParams.get('tree') ?? ''))) };
    } catch {
      return page(500);
    }
  }

  const server = await startSink(respond);
  const url = `${server.url}/jenkins`;
  const jenkins = {
    url,
    /** Replace its `respond` to make things go wrong. */
    server,
    jobs,
    multibranch,
    mayUpdate: true,
    mayBuild: true,
    started: [] as { job: string; parameters: object }[],
    settings: { url, ...LOGIN },
    /** Adds a finished Pipeline build. `fields` are those of its REST answer, and `log` and `testReport`. */
    addBuild(job: string, number: number, { actions = [], ...fields }: any = {}) {
      const build = {
        _class: 'org.jenkinsci.plugins.workflow.job.WorkflowRun',
        number,
        queueId: 100 + number,
        url: `${url}/${jobPath(job)}${number}/`,
        result: 'FAILURE',
        building: false,
        timestamp: Date.now() - 1000,
        duration: 1000,
        description: null,
        changeSets: [],
        log: '',
        actions: [{}, null, ...actions],
        ...fields,
      };
      if (!jobs.has(job)) jobs.set(job, { actions: [], builds: [] });
      jobs.get(job)?.builds.push(build);
      return build;
    },
  };
  return jenkins;
}
