import { VERSION } from '../../schemas/version.ts';
import { defineAgent } from '../kit/agent.ts';
import { withModelFailure } from '../model/failure.ts';

export default defineAgent({
  name: 'assist',
  version: VERSION,
  description: 'Writes code, tests and optimisations for an editor, with a model',
  handles: ['code_request'],
  needs: ['read_file', 'list_dir', 'search_code', 'model'],
  constraints: { on_request: true },
  async run({ request }, hub) {
    const { assist } = await import('./assist.ts');
    return withModelFailure(hub, assist(request, hub));
  },
});
