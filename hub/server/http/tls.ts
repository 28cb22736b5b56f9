import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import { createSecureContext, type SecureContextOptions, type Server } from 'node:tls';
import type { Logger } from 'pino';
import type { ListenerSettings } from '../../../schemas/config/access.ts';
import { messageOf, UsageError } from '../../../schemas/errors.ts';

type Tls = NonNullable<ListenerSettings['tls']>;

export function readCertificates({ certFile, keyFile, clientCaFile }: Tls): SecureContextOptions {
  try {
    const options = {
      cert: readFileSync(certFile),
      key: readFileSync(keyFile),
      // As a list, so that an empty file trusts nobody rather than the system's authorities.
      ca: clientCaFile ? [readFileSync(clientCaFile)] : undefined,
    };
    createSecureContext(options);
    return options;
  } catch (error) {
    throw new UsageError(`Cannot serve HTTPS with ${certFile} and ${keyFile}: ${messageOf(error)}`);
  }
}

/** Certificates are renewed every few weeks, which should need no restart. */
export function followRenewals(server: Server, tls: Tls, log: Logger): void {
  function renew() {
    try {
      server.setSecureContext(readCertificates(tls));
    } catch (error) {
      log.warn({ reason: messageOf(error) }, 'The former certificate stays in use');
    }
  }
  for (const file of Object.values(tls)) {
    watchFile(file, { persistent: false }, renew);
    server.once('close', () => unwatchFile(file, renew));
  }
}
