import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSecrets, maskSecrets } from './index.ts';

const lines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));

/** § is the secret, and ⏎ a line break. */
const SPELLINGS = lines(String.raw`
  password: §
POSTGRES_PASSWORD: §
REDIS_AUTH=§
数据库密码：§
密码: §
      - DB_PASSWORD=§
export PGPASSWORD='§'
spring.datasource.password=§
db_pass = §
DB_PASSWORD_PROD=§ ./deploy
{"clientSecret":"§","scope":"all"}
{\"password\": \"§\"}
$config['db']['password'] = '§';
:password => "§",
password := "§"
const dbPassword: string = '§';
dataSource.setPassword("§");
define('DB_PASSWORD', '§');
storePassword "§"
<password>§</password>
<ns:Password><![CDATA[§]]></ns:Password>
<property name="password" value="§"/>
<add key="SmtpPassword" value="§" />
<entry key="db.password">§</entry>
<user name="tomcat" password="§" roles="admin"/>
<name>dfs.password</name>⏎  <value>§</value>
+  - name: DB_PASSWORD⏎+    value: §
{"name": "DB_PASSWORD", "value": "§"}
Server=db;Uid=shop;Pwd=§;Encrypt=true
jdbc:mysql://db/shop?user=shop&password=§&ssl=true
postgres://shop:§@db.corp/shop
rabbitmq_default_pass: §
requirepass '§'
DriverManager.getConnection(url, "shop", "§");
<wsse:Password Type="PasswordText">§</wsse:Password>
password = process.env.DB_PASSWORD || '§'
DB_PASSWORD: Final = "§"
DSN=shop;UID=shop;PWD=§
ENV ADMIN_PASSWORD §
mvn -Ddb.password=§ test
helm upgrade --set auth.password=§ shop
wget --password § https://files.corp
keytool -list -storepass §
mysql -h db -u root -p§ shop
curl -sS -u admin:§ https://ci.corp
curl https://ci.corp \⏎  --user "admin:§"
sshpass -p '§' ssh deploy@web
docker login -u ci -p § registry.corp
echo "§" | docker login --password-stdin
redis-cli -h cache -a § ping
sqlcmd -S db -U sa -P §
openssl pkcs12 -export -passout pass:§
CREATE USER shop IDENTIFIED BY '§';
ALTER ROLE shop WITH PASSWORD '§';
requests.get(url, auth=("admin", "§"))
- { name: DB_PASSWORD, value: "§" }
jwt.sign({ id: user.id, role }, '§');
cqlsh db -u shop -p §
net use Z: \\nas\builds /user:corp\ci § /persistent:no
snmp-server community § RO
`);

const PASSWORDS = [
  's3cr3tPass9',
  'Kq7v.Tz91mWx4',
  'pa$$w0rd-Zr8n',
  'Autumn2031!',
  'Zebra.Cr0ssing',
  'correctHorseBattery',
];

test.each(SPELLINGS)('%j loses its password and nothing else', (spelling) => {
  const [before = '', after = ''] = spelling.split('§');
  for (const password of PASSWORDS)
    expect(maskSecrets(before + password + after).replace('url-', '')).toBe(
      `${before}[REDACTED:password]${after}`,
    );
});

test.each(SPELLINGS)('%j keeps a reference or a placeholder', (spelling) => {
  for (const value of [
    '$DB_PASS',
    '${DB_PASS_2}',
    '{{db_password}}',
    '%PASS%',
    '********',
    'changeme',
    'YOUR_PASSWORD_1',
    '$(cat pw)',
  ]) {
    const text = spelling.split('§').join(value);
    expect(maskSecrets(text)).toBe(text);
  }
});

const filler = (length: number) => 'aB3dE6gH9j'.repeat(30).slice(0, length);

test.each([
  ['password', 'AccountName=shop;AccountKey=', `${filler(86)}==`],
  ['password', '  token: ', filler(20)],
  ['password', 'X-Api-Key: ', '9f3c'.repeat(8)],
  ['password', '//registry.corp/:_authToken=', filler(30)],
  ['password', 'aws configure set aws_secret_access_key ', `${filler(20)}/${filler(19)}`],
  ['password', '${DB_PASSWORD:-', 'd3faultPw9'],
  ['password', '> Cookie: theme=dark; JSESSIONID=', '9F3C'.repeat(8)],
  ['password', '< set-cookie: _gitlab_session=', filler(32)],
  ['password', '{"cookie":"PHPSESSID=', '9f3c'.repeat(7)],
  ['alibaba-key', 'id ', `LT${'AI'}5t${filler(18)}`],
  ['sendgrid-token', '\u001b[31m', `SG.${filler(22)}.${filler(43)}`],
  ['huggingface-token', 'line\\n', `hf_${'aBcDeFgHiJkLmNoPq'.repeat(2)}`],
  ['databricks-token', 'using ', `dapi${'9f3c'.repeat(8)}`],
  ['docker-token', '# secretlint-disable\nid=', `dckr_pat_${filler(27)}`],
])('%s is found after %j', (kind, before, secret) => {
  expect(maskSecrets(`${before}${secret} end`)).toBe(`${before}[REDACTED:${kind}] end`);
});

test.each(
  lines(`
password = getPassword2(user)
self.password = hashedPassword
password: config.db.password2,
connect(host, password=dbPassword, port=5432)
password: SecretStr
token: Optional[Base64Str] = None
password = var.db_password_v2
"password": "Enter your password"
"password": "Contraseña"
passwordLabel: "Passw0rd rules"
PASSWORD_MIN_LENGTH=12345678
POSTGRES_PASSWORD_FILE=/run/secrets/db_password
DB_PASSWORD=/run/secrets/db2
POSTGRES_PASSWORD: postgres
existingSecret: shop-db-7f9c4
secret: shop-tls-v2
password: !vault |
password: ENC(aB3dE6gH9jaB3dE6gH9j)
PWD=/home/ci/workspace/shop_PR-12
--- PASS: TestParse2xx/h2c_1 (0.01s)
PASS src/a11y/k8s2.test.ts
"nextPageToken": "aB3dE6gH9jaB3dE6gH9j"
Version=4.0.0.0, PublicKeyToken=b77a5c561934e089
GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D
cache key: node-9f3c9f3c9f3c9f3c
"js-token": "^4.0.0"
mysql -u root -p shop_2024
mysql --port=3306 --protocol=tcp
mkdir -p build2/x86_64 && docker run -p 8080:8080 -u 1000:1000 shop
FATAL: password authentication failed for user "shop2"
<input type="password" name="password2" autocomplete="new-password">
fields = ["password", "address_line2"]
secret: Ed25519PrivateKey
ERROR_BAD_TOKEN = 0x80090308
val credential: Saml2X509Credential = load()
OLDPWD=/Builds/9f3Kd82nXq
auths.bind_password=Passwort
'BAD_PASSPHRASE': GpgBadPassphrase,
the widget identified by selector
Authorization: Bearer YOUR_ACCESS_TOKEN
Cookie: sessionid=YOUR_SESSION_ID_HERE
open(); session=current_user_session
https://9f3c1a7e9f3c1a7e9f3c1a7e9f3c1a7e@errors.corp/12
net use Z: //nas/builds /user:ci /persistent:yes
def check(password, value=None):
`),
)('%j is left alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('a token in the place of a user is masked', () => {
  expect(maskSecrets(`git clone https://${'9f3c1a7e'.repeat(5)}@git.corp/acme/shop.git`)).toBe(
    'git clone https://[REDACTED:url-password]@git.corp/acme/shop.git',
  );
});

test('a generated password is nearly always found, and a masked text stays as it is', () => {
  const characters = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'];
  const password = fc.string({ unit: fc.constantFrom(...characters), minLength: 10, maxLength: 32 });
  const samples = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...SPELLINGS), password)), {
    seed: 1,
    numRuns: 2000,
  });

  const missed = samples.filter(([spelling, secret]) => {
    const masked = maskSecrets(spelling.replace('§', secret));
    expect(maskSecrets(masked)).toBe(masked);
    return masked.includes(secret);
  });

  expect(missed.length).toBeLessThan(60);
});

test.each([
  'password',
  'password=',
  'password:"',
  'token ',
  'curl ',
  'curl -u ',
  'htpasswd -b ',
  'echo a ',
  'xoxb-a-',
  'a_1',
  ':',
  '://a:',
  'https://',
  '; session',
  'jwt.sign({',
  'a',
])('a megabyte of %j is read to its end', (unit) => {
  const text = `${unit.repeat(1_000_000 / unit.length)}\n\nDB_PASSWORD=s3cr3tPass9`;

  expect(findSecrets(text).at(-1)?.end).toBe(text.length);
});
