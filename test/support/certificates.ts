import { execFileSync } from 'node:child_process';

/** Writes NAME.crt and NAME.key. With no signer it is an authority, and otherwise good for 127.0.0.1. */
export function issueCertificate(dir: string, name: string, signer?: string, subject = name) {
  const signed = signer ? `-CA ${signer}.crt -CAkey ${signer}.key -addext subjectAltName=IP:127.0.0.1` : '';
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${subject} -keyout ${name}.key -out ${name}.crt ${signed}`;
  execFileSync('openssl', command.trim().split(' '), { cwd: dir, stdio: 'pipe' });
}
