import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { codeOf, messageOf, UsageError } from '../../schemas/errors.ts';

/** The prefix keeps YAML from ever reading it as a number. */
const secret = () => `sb${randomBytes(24).toString('hex')}`;

const starter = () => `# Signalbox. docs/settings.md describes every setting.
listen: 127.0.0.1:8470
dataDir: ./data
keys: { dir: ./keys } # Back this up apart from the data: without it, the journal cannot be read.

# A connection's name is its webhook's path: POST /hooks/ci.
# With only a webhookSecret it receives and calls nobody. Add url and token to let it read and reply.
connections:
  ci:
    type: jenkins
    webhookSecret: ${secret()}
  tickets:
    type: jira
    webhookSecret: ${secret()}
  alerts:
    type: prometheus
    webhookSecret: ${secret()}
  # code:
  #   type: github # or gitlab, gitea
  #   url: https://api.github.com
  #   token: \${GITHUB_TOKEN}
  #   webhookSecret: ${secret()}

# A project ties events to a repository, which is where agents find their evidence.
# projects:
#   shop:
#     repo: { url: https://github.com/acme/shop.git, forge: code, name: acme/shop }
#     jenkinsJobs: ["shop/**"]
#     jiraProject: SHOP
#     alertLabels: { team: shop }
#     incidentsTo: [tickets]
`;

export async function writeStarterConfig(file: string): Promise<void> {
  await writeFile(file, starter(), { flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
    if (codeOf(error) === 'EEXIST') throw new UsageError(`${file} exists already, and was left as it is.`);
    throw new UsageError(`Cannot write ${file}: ${messageOf(error)}`);
  });
}
