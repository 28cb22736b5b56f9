import { InputBoxValidationSeverity, ProgressLocation, window, workspace } from 'vscode';
import type { Login } from '../protocol.ts';
import type { Account } from './account.ts';

const BOX = { title: 'Sign in to Signalbox', ignoreFocusOut: true };
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function judgeAddress(text: string) {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol)) return 'Give an address that starts with https://';
  if (url.protocol === 'https:' || LOOPBACK.test(url.hostname)) return undefined;
  const message = 'Over http://, your token and your code cross the network unencrypted.';
  return { message, severity: InputBoxValidationSeverity.Warning };
}

async function askForAddress(value: string | undefined): Promise<string | undefined> {
  const prompt = "The hub's address";
  const placeHolder = 'https://signalbox.example.com';
  const text = await window.showInputBox({ ...BOX, prompt, placeHolder, value, validateInput: judgeAddress });
  return text && new URL(text.trim()).origin;
}

async function askForToken(url: string): Promise<string | undefined> {
  const text = await window.showInputBox({
    ...BOX,
    prompt: `Your token for ${url}, from "signalbox token create"`,
    password: true,
    validateInput: (token) => (/^\s*[!-~]+\s*$/.test(token) ? undefined : 'Paste the token alone'),
  });
  return text?.trim();
}

/** Asks until a file holds a PEM block of this kind. */
async function askForPem(title: string, kind: RegExp): Promise<string | undefined> {
  for (let asking = title; ; asking = `${title}. That file held none`) {
    const [file] = (await window.showOpenDialog({ title: asking })) ?? [];
    if (!file) return undefined;
    const text = new TextDecoder().decode(await workspace.fs.readFile(file));
    if (kind.test(text)) return text;
  }
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----/;
const PLAIN_KEY = /-----BEGIN (RSA |EC )?PRIVATE KEY-----\s+(?!\s|Proc-Type)/;

async function askForCertificate(): Promise<string | undefined> {
  const certificate = await askForPem('Your client certificate, in PEM', CERTIFICATE);
  if (!certificate || PLAIN_KEY.test(certificate)) return certificate;
  const key = await askForPem('Its private key, in PEM with no passphrase', PLAIN_KEY);
  return key && `${certificate}\n${key}`;
}

/** Gives the login to try next, or nothing if the user gives up. */
async function mend(login: Login, reason: string): Promise<Login | undefined> {
  const changing = (field: keyof Login, ask: () => Promise<string | undefined>) => async () => {
    const value = await ask();
    return value ? { ...login, [field]: value } : undefined;
  };
  const forTls = [
    { label: '$(verified) Use a client certificate…', run: changing('certificate', askForCertificate) },
    {
      label: "$(shield) Trust your own authority for the hub's certificate…",
      run: changing('authority', () => askForPem("The authority's certificate, in PEM", CERTIFICATE)),
    },
  ];
  const ways = [
    ...(login.url.startsWith('https:') ? forTls : []),
    { label: '$(key) Enter another token…', run: changing('token', () => askForToken(login.url)) },
    { label: '$(globe) Change the address…', run: changing('url', () => askForAddress(login.url)) },
    { label: '$(refresh) Try again', run: async () => login },
  ];
  const options = { ...BOX, placeHolder: 'Choose what to change', prompt: `Not signed in: ${reason}` };
  return (await window.showQuickPick(ways, options))?.run();
}

export async function signIn(account: Account): Promise<void> {
  const former = await account.stored();
  const url = await askForAddress(former?.url);
  const token = url && (await askForToken(url));
  if (!url || !token) return;

  // A new token for the same hub needs the same certificates.
  let login: Login | undefined = { ...(former?.url === url && former), url, token };
  while (login) {
    const attempt: Login = login;
    const progress = { location: ProgressLocation.Window, title: `Signing in to ${attempt.url}` };
    const status = await window.withProgress(progress, () => account.signIn(attempt));
    if (status.state === 'connected')
      window.setStatusBarMessage(`Signed in to Signalbox as ${status.abilities.name}`, 5000);
    login = 'reason' in status ? await mend(attempt, status.reason) : undefined;
  }
}
