// Which files look like secrets. Evidence goes to a provider and into a record that is kept for good.

const NAMES = [
  /(^|\/)(\.env(?!.*\.(example|sample|template|dist)$)([.-].*|rc)?|.*\.env)$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_\w+)?$/,
  /(^|\/)[._](npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg)$/,
  /(^|\/)(credentials|secrets?|kubeconfig)(\.(json|ya?ml|toml|ini|csv|txt))?$/,
  /(^|\/)\.(ssh|aws|gnupg|kube|docker)(\/|$)/,
];

const CONTENTS: [string, RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----/],
  ["an AWS key", /\b(AKIA|ASIA)(?![A-Z\d]*EXAMPLE)[A-Z\d]{16}\b/],
  ["a GitHub token", /\b(gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{50})/],
  ["a Slack token", /\bxox[abpr]-\d{6,}-[A-Za-z\d-]{10}/],
  [
    "an API key",
    /\b(sk-(?=[\w-]{0,80}[A-Z])(?=[\w-]{0,80}\d)[\w-]{32}|[sr]k_live_\w{20}|AIza[\w-]{35}|(council|whsec)_(?=\w{0,40}[A-Z])[\w+/-]{32})/,
  ],
];

export const hasSecretName = (path: string): boolean =>
  NAMES.some((name) => name.test(path.toLowerCase().replaceAll("\\", "/")));

/** What a file seems to hold, in words. Without its zero bytes, UTF-16 reads as ASCII does. */
export function secretIn(content: string): string | undefined {
  const text = content.replaceAll("\0", "");
  return CONTENTS.find(([, pattern]) => pattern.test(text))?.[0];
}
