import { type Command, Option } from 'commander';
import type { NewToken, TokenInfo } from '../../schemas/api/access.ts';
import { ROLES } from '../../schemas/api/roles.ts';
import { paint, print, shortTime, table } from '../terminal/output.ts';
import { examples, type HubOptions, hubCommand, hubFor } from './command.ts';
import { addLogin } from './login.ts';

interface CreateOptions extends HubOptions {
  role: string;
  projects: string[];
  expires?: string;
}

/** A comma between braces belongs to its glob. */
const addGlobs = (list: string, earlier: string[] = []) => [
  ...earlier,
  ...list.split(/,(?![^{]*\})/).map((glob) => glob.trim()),
];

async function create(name: string, { role, projects = ['*'], expires, ...options }: CreateOptions) {
  const hub = await hubFor(options);
  const made = await hub.call<NewToken>('POST', '/tokens', { name, role, projects, expires_in: expires });
  print(options, made, ({ token }) => paint('bold', token));
  if (!options.json)
    console.error(`${name} is ${role} of ${projects.join(', ')}. Copy the token now: only its hash is kept.`);
}

export function addToken(program: Command): void {
  addLogin(program);
  const group = program
    .command('token')
    .description('create, list and revoke tokens for the API, MCP and the console')
    .addHelpText(
      'after',
      examples(
        "token create ada --role developer --projects 'shop-*,billing'",
        "token create audit-2027 --role auditor --projects '*' --expires 30d",
        'token revoke ada',
      ),
    );

  hubCommand(group, 'create <name>', 'create a token, and print it this once')
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLES).default('viewer'))
    .option('--projects <globs>', 'where it may, separated by commas (default: all)', addGlobs)
    .option('--expires <duration>', 'how long it lasts, such as 90d (default: until revoked)')
    .action(create);

  hubCommand(group, 'list', 'list the tokens').action(async (options: HubOptions) => {
    const list = await (await hubFor(options)).call<{ tokens: TokenInfo[] }>('GET', '/tokens');
    print(options, list, ({ tokens }) =>
      table(
        ['NAME', 'ROLE', 'PROJECTS', 'CREATED', 'EXPIRES', 'BY'],
        tokens.map(({ name, role, projects, created, expires, created_by, held }) => [
          held ? `${name} (held)` : name,
          role,
          projects.join(','),
          shortTime(created),
          expires ? shortTime(expires) : 'never',
          created_by,
        ]),
      ),
    );
  });

  hubCommand(group, 'confirm <names...>', 'let tokens work again that have been held since a restore').action(
    async (names: string[], options: HubOptions) => {
      const hub = await hubFor(options);
      for (const name of names) await hub.call('POST', `/tokens/${encodeURIComponent(name)}/confirm`);
      print(options, { confirmed: names }, () => `Confirmed ${names.join(', ')}.`);
    },
  );

  hubCommand(group, 'revoke <name>', 'revoke a token on every hub').action(
    async (name: string, options: HubOptions) => {
      const hub = await hubFor(options);
      print(
        options,
        await hub.call('DELETE', `/tokens/${encodeURIComponent(name)}`),
        () => `Revoked ${name}.`,
      );
    },
  );
}
