import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { messageOf } from '../../schemas/errors.ts';
import type { Node } from '../node.ts';
import { stopSignal } from '../stop-signal.ts';
import { paint } from '../terminal/output.ts';
import { examples, withConfig } from './command.ts';

async function welcome(
  { url, hooksUrl, parts }: Node,
  configFile: string,
  isNewConfig: boolean,
): Promise<string> {
  const hooks = Object.entries(parts.setup.config.connections)
    .filter(
      ([name, { webhookSecret }]) => webhookSecret.length > 0 && parts.setup.connections.get(name)?.receiver,
    )
    .map(([name, { type }]) => `  ${type.padEnd(11)} ${hooksUrl}/hooks/${name}`);
  const lines = [paint('bold', `Signalbox is ready at ${url}`)];
  if (await parts.access.isFirstStart()) {
    lines.push(
      '',
      'Open the console with this link. It works once, for 15 minutes; "signalbox login" prints another.',
      `  ${await parts.access.loginLink(url)}`,
    );
  }
  if (hooks.length > 0) lines.push('', `Webhooks (their secrets are in ${configFile}):`, ...hooks);
  if (isNewConfig) {
    lines.push(
      '',
      'Try next, in another terminal:',
      '  npx signalbox send alerts examples/alert.json   send an alert, and see what becomes of it',
      '  npx signalbox trace list                        see what has arrived',
      '  npm run demo                                    see three agents at work on a sample repository',
    );
  }
  return lines.join('\n');
}

/** One at a time, so that the newest config wins. A signal that comes during the start waits for it. */
function reloadAtHangUp(starting: Promise<Node>): void {
  let ready = starting.catch(() => undefined);
  process.on('SIGHUP', () => {
    ready = ready.then(async (node) => {
      await node?.reload().then(
        () => node.parts.log.info('Reloaded the config'),
        (error: unknown) =>
          node.parts.log.error(
            { reason: node.parts.setup.redact(messageOf(error)) },
            'The config was not reloaded',
          ),
      );
      return node;
    });
  });
}

export function addServe(program: Command): void {
  withConfig(program.command('serve'))
    .description('run the hub; a first start writes a config with fresh secrets')
    .addHelpText('after', examples('serve', 'serve --config /etc/signalbox/signalbox.yaml'))
    .action(async ({ config }: { config: string }) => {
      const isNewConfig = !existsSync(config);
      if (isNewConfig) {
        const { writeStarterConfig } = await import('../config/starter.ts');
        await writeStarterConfig(config);
        console.log(`Wrote ${config} with fresh secrets.`);
      }

      const stopped = stopSignal();
      const starting = import('../node.ts').then(({ startNode }) => startNode(config));
      reloadAtHangUp(starting);
      const node = await starting;
      console.log(await welcome(node, config, isNewConfig));
      await stopped;
      await node.stop();
      process.exit();
    });
}
