import { Command } from 'commander';
import { VERSION } from '../schemas/version.ts';
import { addAccuracy } from './commands/accuracy.ts';
import { addAgent } from './commands/agent.ts';
import { addApprovals } from './commands/approvals.ts';
import { addAudit } from './commands/audit.ts';
import { addBackup } from './commands/backup.ts';
import { addBisect } from './commands/bisect.ts';
import { addDeadLetters } from './commands/dead-letters.ts';
import { addDemo } from './commands/demo.ts';
import { addDiagnose } from './commands/diagnose.ts';
import { addExplain } from './commands/explain.ts';
import { addFix } from './commands/fix.ts';
import { addGate } from './commands/gate.ts';
import { addKeys } from './commands/keys.ts';
import { addLsp } from './commands/lsp.ts';
import { addMcp } from './commands/mcp.ts';
import { addRepositoryCommands } from './commands/repository.ts';
import { addReview } from './commands/review.ts';
import { addRoute } from './commands/route.ts';
import { addSend } from './commands/send.ts';
import { addServe } from './commands/serve.ts';
import { addSetup } from './commands/setup.ts';
import { addToken } from './commands/token.ts';
import { addTraceReading } from './commands/trace.ts';
import { addWorker } from './commands/worker.ts';

export const program = new Command('signalbox')
  .description('An event-bus hub for dev-pipeline agents, with an encrypted, verifiable record')
  .version(VERSION)
  .showHelpAfterError('Add --help to see how it is used.')
  .exitOverride();

addServe(program);
addDemo(program);
addSetup(program);
addSend(program);

const trace = program.command('trace').description('read, follow and re-run what happened');
addTraceReading(trace);

addAudit(program, trace);
addAccuracy(program, trace);
addApprovals(program);
addRoute(program);
addDeadLetters(program);
addFix(program);
addGate(program);
addAgent(program);
addWorker(program);
addMcp(program);
addLsp(program);
addToken(program);
addKeys(program);
addBackup(program);
addExplain(program);
addDiagnose(program);
addRepositoryCommands(program);
addBisect(program);
addReview(program);
