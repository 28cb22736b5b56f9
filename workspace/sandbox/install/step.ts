import type { Writable } from 'node:stream';
import { type Outcome, runConfined } from '../bubblewrap.ts';
import { PROXY_PORT } from '../ecosystems/ecosystem.ts';
import type { Job } from '../job.ts';
import { nodeMountsAt, type OwnFolders } from '../view.ts';
import { RegistryProxy } from './registry-proxy.ts';

const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
const BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

/** Runs in the sandbox, whose only way out is the proxy's socket. */
const RELAY = `
const { connect, createServer } = require("node:net");
const { pipeline } = require("node:stream");
const relay = (client) => pipeline(client, connect("/run/proxy"), client, () => {});
const listen = (port) => new Promise((ready) => createServer(relay).listen(port, "127.0.0.1", ready));
Promise.all(process.argv.slice(1).map(Number).map(listen)).then(() => console.log("ready"));`;

/** npm and pip would otherwise trust only the authorities that they ship with. */
const START = `set -e
mkfifo /tmp/relay
/run/node/bin/node -e '${RELAY}' "$@" >/tmp/relay &
read -r ready </tmp/relay
set --
for bundle in ${BUNDLES.join(' ')}; do
  if [ -f $bundle ]; then export NODE_EXTRA_CA_CERTS="\${NODE_EXTRA_CA_CERTS:-$bundle}" PIP_CERT="\${PIP_CERT:-$bundle}"; fi
done`;

/** What was built from the project's own code is left behind, since other commits will use this. */
const KEEP = `cd / && {
  printf 'deps\\0'
  find work \\( -name node_modules -o -name .venv -o -name '*.egg-info' -o -name _version.py \\) -prune -newer /tmp/started -print0
} | tar -c --null -T - -f -`;

/** Some clients use no proxy for loopback. For them the relay also listens where such a registry would. */
const loopbackPortsOf = (registries: URL[]): number[] =>
  registries
    .filter(({ hostname, port }) => ['127.0.0.1', 'localhost'].includes(hostname) && Number(port) >= 1024)
    .map(({ port }) => Number(port));

interface Step {
  config: OwnFolders;
  job: Required<Job>;
  /** A tar archive. */
  checkout: AsyncIterable<Buffer>;
  /** Takes the archive of what was installed. */
  into: Writable;
  signal: AbortSignal;
}

/** The only command that has a network: the listed registries. */
export function runInstall({ config, job, checkout, into, signal }: Step): Promise<Outcome> {
  const { settings, folder, install } = job;
  const registries = Object.values(settings.registries)
    .flat()
    .map((url) => new URL(url));

  return RegistryProxy.with(registries, async (proxy) => {
    const mounts = [
      ...settings.mounts,
      ...nodeMountsAt('/run/node'),
      { dir: proxy.socket, at: '/run/proxy' },
    ];
    const proxies = { HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, http_proxy: PROXY, https_proxy: PROXY };
    const outcome = await runConfined({
      config,
      settings: { ...settings, mounts, env: { ...install.online, ...settings.env, ...proxies } },
      folder,
      command: `touch /tmp/started\n${START}\n${install.script}`,
      args: [...new Set([PROXY_PORT, ...loopbackPortsOf(registries)])].map(String),
      checkout,
      dependencies: 'empty',
      collect: {
        script: KEEP,
        onlyIfPassed: true,
        into,
        limit: { mb: settings.cacheMb, name: 'sandbox.cacheMb' },
      },
      signal,
    });
    const refused = [...proxy.refused].join(', ');
    const note = refused && `\nRefused, since sandbox.registries does not list them: ${refused}\n`;
    return { ...outcome, output: outcome.output + note };
  });
}
