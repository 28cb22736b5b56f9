import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { beforeAll, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { deployed, run, startServer } from '../support/deploy.ts';
import { freePort, scratchDir } from '../support/scratch.ts';

const TOKEN = randomUUID();
const CERTIFICATE = 'apiserver.crt';
const VALUES = { image: { repository: 'example/signalbox' }, keys: { secret: 'keys' } };

let url: string;
let dir: string;

/** A real API server and its etcd. With no node and no controller, nothing runs. */
beforeAll(async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  dir = scratchDir({
    'accounts.key': privateKey.export({ type: 'pkcs8', format: 'pem' }),
    'tokens.csv': `${TOKEN},admin,admin,system:masters\n`,
  });
  const [etcd, peers, port] = [await freePort(), await freePort(), await freePort()];
  const etcdUrl = `http://127.0.0.1:${etcd}`;
  const flags = (all: object) => Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  const etcdFlags = flags({
    'data-dir': 'etcd',
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': `http://127.0.0.1:${peers}`,
  });
  await startServer('etcd', etcdFlags, 'ready to serve client requests', { cwd: dir });
  const apiFlags = flags({
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': '.',
    'token-auth-file': 'tokens.csv',
    'service-account-issuer': 'test',
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
    'service-cluster-ip-range': '10.96.0.0/24',
  });
  await startServer('kube-apiserver', apiFlags, 'Serving securely', { cwd: dir });
  url = `https://127.0.0.1:${port}`;
  await vi.waitFor(async () => expect(await call('/readyz')).toMatchObject({ status: 200 }), {
    timeout: 60_000,
    interval: 250,
  });
});

/** Without a body it is a GET. */
async function call(path: string, body?: object) {
  const response = await fetch(url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    dispatcher: new Agent({ connect: { ca: readFileSync(join(dir, CERTIFICATE)) } }),
  });
  return { status: response.status, text: await response.text() };
}

async function create(path: string, object: object) {
  const { status, text } = await call(path, object);
  expect(status, text).toBe(201);
}

async function namespace(name: string) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await create('/api/v1/namespaces', { metadata: { name, labels } });
  await create(`/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: 'default' } });
}

function install(name: string, values: object) {
  const file = join(scratchDir({ 'values.yaml': stringify(values) }), 'values.yaml');
  const chart = ['signalbox', deployed('helm/signalbox'), '--values', file, '--namespace', name];
  return run('helm', ['upgrade', '--install', ...chart], {
    HOME: dir,
    KUBECONFIG: join(dir, 'none'),
    HELM_KUBEAPISERVER: url,
    HELM_KUBETOKEN: TOKEN,
    HELM_KUBECAFILE: join(dir, CERTIFICATE),
  });
}

const statefulSets = async (name: string): Promise<any[]> =>
  JSON.parse((await call(`/apis/apps/v1/namespaces/${name}/statefulsets`)).text).items;

test('the chart installs with no warning, and its pods and claims are admitted under the restricted standard', async () => {
  await namespace('ci');
  expect((await install('ci', VALUES)).stderr).not.toMatch(/warn/i);

  const sets = await statefulSets('ci');
  expect(sets.map(({ metadata }) => metadata.name)).toEqual(['signalbox-hub', 'signalbox-nats']);
  // What the controller would make: the API server checks a pod more closely than a template.
  for (const { metadata, spec } of sets) {
    const name = `${metadata.name}-0`;
    const [claim] = spec.volumeClaimTemplates;
    const volume = { name: claim.metadata.name, persistentVolumeClaim: { claimName: name } };
    await create('/api/v1/namespaces/ci/persistentvolumeclaims', { metadata: { name }, spec: claim.spec });
    await create('/api/v1/namespaces/ci/pods', {
      metadata: { ...spec.template.metadata, name },
      spec: { ...spec.template.spec, volumes: [...spec.template.spec.volumes, volume] },
    });
  }
});

test('an upgrade may change the image, the keys, the config and the number of hubs', async () => {
  await namespace('upgraded');
  await install('upgraded', VALUES);
  await install('upgraded', {
    image: { ...VALUES.image, tag: 'next', pullSecrets: [{ name: 'registry' }] },
    keys: { vault: { url: 'https://vault.example.com', kubernetes: { role: 'signalbox' } } },
    config: { journal: { retention: '30d' } },
    hubs: { replicas: 5, envSecret: 'hooks' },
  });

  expect((await statefulSets('upgraded'))[0].spec).toMatchObject({
    replicas: 5,
    template: { spec: { containers: [{ image: 'example/signalbox:next' }] } },
  });
});

test('the API server does refuse a wrong value', async () => {
  await namespace('wrong');
  await expect(install('wrong', { ...VALUES, hubs: { replicas: -1 } })).rejects.toThrow(
    /spec.replicas: Invalid value/,
  );
});
