import { commands, Disposable, EventEmitter, type SecretStorage, workspace } from 'vscode';
import { type LanguageClient, State } from 'vscode-languageclient/node';
import { messageOf } from '../../schemas/errors.ts';
import { type HubStatus, HubStatusChanged, type Login, SignIn, SignOut } from '../protocol.ts';

const KEY = 'login';

/** The hub's address is kept with the token as one secret, so no setting can send the token elsewhere. */
export class Account {
  status: HubStatus = { state: 'signed_out' };
  readonly #changes = new EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  readonly #listeners: Disposable;

  constructor(
    private readonly client: LanguageClient,
    private readonly secrets: SecretStorage,
  ) {
    const restore = () => this.restore().catch((error: unknown) => client.info(messageOf(error)));
    this.#listeners = Disposable.from(
      client.onNotification(HubStatusChanged, (status) => this.#show(status)),
      client.onDidChangeState(({ newState }) =>
        newState === State.Running ? restore() : this.#show({ state: 'signed_out' }),
      ),
      // Another window may have signed in or out.
      secrets.onDidChange(restore),
    );
  }

  async stored(): Promise<Login | undefined> {
    return JSON.parse((await this.secrets.get(KEY)) ?? 'null') ?? undefined;
  }

  /** Gives the server the stored login, if the workspace is trusted. */
  async restore(): Promise<void> {
    const login = workspace.isTrusted ? await this.stored() : undefined;
    await (login ? this.client.sendRequest(SignIn, login) : this.client.sendRequest(SignOut));
  }

  /** Keeps the login only if the hub accepts it. */
  async signIn(login: Login): Promise<HubStatus> {
    const status = await this.client.sendRequest(SignIn, login);
    await (status.state === 'connected' ? this.secrets.store(KEY, JSON.stringify(login)) : this.restore());
    return status;
  }

  async signOut(): Promise<void> {
    await this.secrets.delete(KEY);
  }

  dispose(): void {
    this.#listeners.dispose();
  }

  #show(status: HubStatus): void {
    this.status = status;
    const can = status.state === 'connected' ? status.abilities.can : [];
    void commands.executeCommand('setContext', 'signalbox.signedIn', status.state !== 'signed_out');
    // The manifest's `when` clauses read these.
    for (const ability of ['generate_code', 'generate_test', 'optimize_code'] as const)
      void commands.executeCommand('setContext', `signalbox.can.${ability}`, can.includes(ability));
    this.#changes.fire();
  }
}
