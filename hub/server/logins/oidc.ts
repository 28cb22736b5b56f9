import * as client from 'openid-client';
import { z } from 'zod';
import type { OidcSettings } from '../../../schemas/config/access.ts';
import { oneOrMany } from '../../../schemas/config/values.ts';
import type { Credential } from '../../policy/access/sessions.ts';

const TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that asked. */
export interface Attempt {
  state: string;
  verifier: string;
}

/** The authorization code flow, with PKCE. */
export class OidcProvider {
  #discovered: client.Configuration | undefined;

  constructor(
    private readonly settings: OidcSettings,
    private readonly callbackUrl: string,
  ) {}

  /** The provider is first asked at a login, so that the hub starts while it is away. */
  async discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    this.#discovered ??= await client.discovery(
      new URL(issuer),
      clientId,
      undefined,
      clientSecret ? client.ClientSecretBasic(clientSecret) : client.None(),
      // The config takes http: for loopback alone.
      { timeout: TIMEOUT_SECONDS, execute: issuer.startsWith('http:') ? [client.allowInsecureRequests] : [] },
    );
    return this.#discovered;
  }

  async begin(): Promise<Attempt & { url: string }> {
    const state = client.randomState();
    const verifier = client.randomPKCECodeVerifier();
    const url = client.buildAuthorizationUrl(await this.discover(), {
      redirect_uri: this.callbackUrl,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      state,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { state, verifier, url: url.href };
  }

  /** `query` is that of the callback, with its `?`. */
  async finish(query: string, { state, verifier }: Attempt): Promise<Credential> {
    const { groupsClaim, groups: mapped } = this.settings;
    const provider = await this.discover();
    const tokens = await client.authorizationCodeGrant(provider, new URL(this.callbackUrl + query), {
      expectedState: state,
      pkceCodeVerifier: verifier,
      idTokenExpected: true,
    });
    const fromToken = tokens.claims();
    if (!fromToken) throw new Error('the provider gave no ID token');
    const claims: Record<string, unknown> =
      groupsClaim in fromToken || !provider.serverMetadata().userinfo_endpoint
        ? fromToken
        : { ...(await client.fetchUserInfo(provider, tokens.access_token, fromToken.sub)), ...fromToken };

    const groups = oneOrMany(z.string()).parse(claims[groupsClaim] ?? []);
    // The name goes into the journal, so it is never an address that anyone could have typed in.
    const email = claims.email_verified === false ? undefined : claims.email;
    return {
      kind: 'oidc',
      user: typeof email === 'string' ? email : fromToken.sub,
      groups: groups.filter((name) => mapped.some(({ group }) => group === name)),
    };
  }
}
