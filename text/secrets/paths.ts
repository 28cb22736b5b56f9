const SECRET_PATHS = [
  /(^|\/)\.(git|ssh|gnupg|aws)(\/|$)/i,
  /(^|\/)\.env([._-](?!(example|sample|template|dist)$)[^/]*)?(\/|$)/i,
  /(^|\/)(\.envrc|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials)$/i,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/i,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$/i,
];

/** Files that hold secrets so often that no agent is shown them. */
export const isSecretPath = (path: string): boolean => SECRET_PATHS.some((pattern) => pattern.test(path));
