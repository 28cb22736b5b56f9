import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { messageOf, NotFound, UsageError } from '../../schemas/errors.ts';
import { decode, decodeLossy, unreadNote } from '../../text/decode.ts';
import { oneLine, shortCommit } from '../../text/wording.ts';
import { paint, print, printable } from '../terminal/output.ts';
import { type DataOptions, dataCommand, examples } from './command.ts';
import { encodingOption } from './encoding.ts';

const SHOWN_TO_PEOPLE = 5;

interface Options extends DataOptions {
  repo: string;
  rev: string;
  last?: number;
  encoding?: string;
}

function count(value: string): number {
  if (!/^0*[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(value);
}

const repositoryCommand = (program: Command, name: string, description: string): Command =>
  dataCommand(program, name, description)
    .option('--repo <dir>', 'a git repository, bare or not; it is only read', '.')
    .option('--rev <rev>', 'a commit, branch or tag', 'HEAD')
    .addOption(encodingOption('the input'));

/** A log is still of use with a stray byte in it. */
function readLog(bytes: Buffer, encoding?: string): string {
  const text = decodeLossy(bytes, encoding);
  const note = unreadNote(text, '--encoding');
  if (note) console.error(`In the input, ${note}`);
  return text;
}

function readTicket(bytes: Buffer, encoding?: string): string {
  try {
    return decode(bytes, encoding);
  } catch (error) {
    throw new UsageError(`Cannot read the input: ${messageOf(error)}. Name its encoding with --encoding.`);
  }
}

async function openWithInput({ repo, encoding }: Options, what: string, read: typeof readLog) {
  const missing = new UsageError(`Give ${what} on standard input, as in: < file.txt`);
  if (process.stdin.isTTY) throw missing;
  const [{ localHub }, bytes] = await Promise.all([
    import('../../workspace/git/local.ts'),
    buffer(process.stdin),
  ]);
  const input = read(bytes, encoding);
  if (input.trim() === '') throw missing;
  if (input.slice(0, 100).includes('\0'))
    throw new UsageError('The input is not UTF-8 text. Save it as UTF-8.');
  return { hub: localHub(repo), input };
}

function asUsageError(error: unknown): never {
  throw error instanceof NotFound ? new UsageError(error.message) : error;
}

function listing(entries: { heading: string; score: number; reasons: string[] }[], ifNone: string): string {
  const shown = entries.filter(({ reasons }) => reasons.length > 0).slice(0, SHOWN_TO_PEOPLE);
  const lines = shown.flatMap(({ heading, score, reasons }) => [
    `${`${Math.round(100 * score)}%`.padStart(4)}  ${paint('bold', printable(heading))}`,
    ...reasons.map((reason) => `      - ${printable(reason)}`),
  ]);
  return lines.join('\n') || ifNone;
}

export function addRepositoryCommands(program: Command): void {
  repositoryCommand(
    program,
    'suspects',
    'rank the commits that may have caused the failure on standard input',
  )
    .option('--last <n>', 'keep to the newest N non-merge commits', count)
    .addHelpText('after', examples('suspects --repo ../shop --rev main --last 20 < failure.txt'))
    .action(async (options: Options) => {
      const { hub, input } = await openWithInput(
        options,
        "the failing tests' names and stack traces",
        readLog,
      );
      const { rankSuspects } = await import('../../agents/analysis/suspects/index.ts');
      const { rev, last } = options;
      const suspects = await rankSuspects(hub, { failureText: input, rev, last }).catch(asUsageError);
      const entries = suspects.map((suspect) => ({
        ...suspect,
        heading: `${shortCommit(suspect.commit)} ${oneLine(suspect.subject, 72)} (${suspect.author}, ${suspect.time.slice(0, 10)})`,
      }));
      print(options, { suspects }, () => listing(entries, 'Nothing ties any commit to this failure.'));
    });

  repositoryCommand(program, 'locate', 'rank the files to change for the issue on standard input')
    .addHelpText('after', examples('locate --repo ../shop --rev main < issue.txt'))
    .action(async (options: Options) => {
      const { hub, input } = await openWithInput(options, "the issue's title and description", readTicket);
      const { locateFiles } = await import('../../agents/analysis/locate/index.ts');
      const files = await locateFiles(hub, { text: input, rev: options.rev }).catch(asUsageError);
      const entries = files.map((file) => ({ ...file, heading: file.path }));
      print(options, { files }, () => listing(entries, 'No source file shares a word with this issue.'));
    });
}
