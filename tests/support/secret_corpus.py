"""Made-up secrets in real shapes and places, and look-alikes. Assembled here so that no scanner flags the source."""

import random
import string

_random = random.Random(5)
HEX, ALNUM, UPPER = "0123456789abcdef", string.ascii_letters + string.digits, string.ascii_uppercase + "234567"


def made(length, alphabet=ALNUM):
    return "".join(_random.choices(alphabet, k=length))


def _pem(kind, separator="\n", end=True):
    lines = [f"-----BEGIN {kind} KEY-----", made(64), "@@", made(10) + "=="]
    return separator.join([*lines, f"-----END {kind} KEY-----"] if end else lines[:3])


_SHAPES = [
    *(prefix + "-" + made(48) for prefix in ("sk-ant-api03", "sk-proj", "xai", "glpat", "tskey-auth", "GOCSPX")),
    *(prefix + "_" + made(36) for prefix in ("ghp", "gho", "github_pat", "hf", "npm", "sk_live", "whsec", "lin_api")),
    "xoxb" + f"-{made(12, string.digits)}-{made(24)}",
    "AK" + "IA" + made(16, UPPER),
    "AI" + "za" + made(35),
    f"ey{'J'}{made(20)}.ey{'J'}{made(40)}.{made(43)}",
    f"S{'G'}.{made(22)}.{made(43)}",
    f"{made(10, string.digits)}:{made(35)}",
    f"M{made(23)}.{made(6)}.{made(27)}",
    "pypi" + "-AgEIcHlwaS5vcmc" + made(80),
    made(32, HEX) + "-us12",
    "gldt" + "-" + made(20),
]
_PLACES = [
    "export DEPLOY_TOKEN=@@",
    "DB_PASS='@@'  # staging",
    "PGPASSWORD=@@ psql -h db",
    ': "${API_TOKEN:-@@}"',
    'client = Client(api_key="@@", retries=3)',
    'password: str = "@@"',
    'os.environ["SERVICE_SECRET"] = "@@"',
    "const config = { authToken: '@@' };",
    "db:\r\n  password: @@\r\n  port: 5432\r\n",
    "client_secret: |\n  @@\nnext: 1",
    '[registry]\ntoken = "@@"',
    "aws_secret_access_key = @@",
    "- **API key:** `@@`",
    "The staging password is @@.",
    "| Token | @@ |",
    "postgres://app:@@@db.internal:5432/app",
    "redis://:@@@cache:6379",
    "git clone https://@@@git.example.com/a/b.git",
    "https://api.example.com/v1?user=me&api_key=@@&page=2",
    "https://acct.blob.example.net/c?sv=2024&sig=@@",
    "https://hooks.slack.com" + "/services/T0AAAAAAA/B0BBBBBBB/@@",
    "https://discord.com" + "/api/webhooks/123456789012345678/@@",
    "Server=db;User Id=sa;Password=@@;Encrypt=true",
    "AccountName=a;AccountKey=@@==;EndpointSuffix=core",
    "deploy --token @@ --verbose",
    "deploy --api-key=@@",
    "deploy --password \\\n  @@",
    "curl -H 'Authorization: Bearer @@' https://example.com",
    'curl -H "Authorization: Basic @@" https://example.com',
    'curl -H "X-Api-Key: @@" https://example.com',
    'curl -d "{\\"password\\": \\"@@\\"}" https://example.com',
    "curl -s -u admin:@@ https://example.com",
    "curl -H 'Cookie: sid=@@' https://example.com",
    "mysql -u root -p@@ shop",
    "run(['tool', '--token', '@@'])",
    "//registry.example.com/:_authToken=@@",
    "machine example.com login me password @@",
    "<password>@@</password>",
]
# Each is a secret and the text that holds it.
IN_TEXT = [
    *((secret, f"Use {secret} for now.") for secret in _SHAPES),
    *((secret := "k7" + made(20) + "3q4z", place.replace("@@", secret, 1)) for place in _PLACES),
    *(
        (secret := made(64), pem.replace("@@", secret))
        for pem in (_pem("RSA PRIVATE"), _pem("PRIVATE", "\\n"), _pem("OPENSSH PRIVATE", "\r\n  ", end=False))
    ),
    ("swordfish", "user: me\npassword: swordfish\n"),
    ("correct horse battery", 'passphrase = "correct horse battery"'),
    ("p@ss!w0rd", "amqp://guest:p@ss!w0rd@broker/"),
    (secret := made(40, HEX), f"CI_TOKEN={secret}"),
]
IN_JSON = [
    (secret := made(12), {"a": [{"b": {"clientSecret": secret}}]}),
    ("73194628", {"password": 73194628}),
    (secret := made(32, HEX), {"headers": {"X-Custom": secret, "Accept": "text/plain"}}),
    (secret := made(24), {"headers": {"Authorization": f"Bearer {secret}"}}),
    (secret := made(32, HEX), {"env": {"WEATHER_KEY": secret}}),
    (secret := made(32), {"env": {"ACME": secret}}),
    (secret := made(14), {"args": ["-y", "server", "--token", secret]}),
    (secret := made(14), {"args": ["-u", f"me:{secret}"]}),
    (secret := made(14), {"args": ["-e", f"DB_PASSWORD={secret}"]}),
    (secret := made(14), [{"name": "API_TOKEN", "value": secret}]),
    (secret := "ghp" + "_" + made(36), {secret: "ci", "ghp" + "_" + made(36): "laptop"}),
    (secret := made(48), {"blob": secret}),
]
LOOK_ALIKE_TEXT = [
    "max_tokens: 4096",
    'TOKEN = "GITHUB_TOKEN"',
    "These need no credential: `/healthz`.",
    "tool --token facts:read",
    "MAX_THINKING_TOKENS=31999",
    "token_budget = 2000",
    "llm --max-tokens 100000",
    f"Fixed in {made(40, HEX)}.",
    f"image@sha256:{made(64, HEX)}",
    "id: 3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b",
    "export API_KEY=${API_KEY}",
    'TOKEN="$GITHUB_TOKEN"',
    "TOKEN=$(gh auth token)",
    'PASSWORD="$(pass show db)"',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "curl -H 'Authorization: Bearer $TOKEN' https://example.com",
    'curl -u "$USER:$PASS" https://example.com',
    "postgres://app:${DB_PASSWORD}@db/app",
    "API_KEY=<your-key>",
    "API_KEY=your-api-key-here",
    "ANTHROPIC_API_KEY=sk-ant-xxxxxxxxxxxxxxxxxxxxxxxx",
    "GOOGLE_APPLICATION_CREDENTIALS=/home/me/sa.json",
    "deploy --token-file ~/.config/token",
    "private_key: ~/.ssh/id_ed25519",
    'token = os.environ["TOKEN"]',
    "const apiKey = process.env.API_KEY;",
    "password = getpass()",
    "def login(user: str, password: str) -> None:",
    "connect(token=token, password=password)",
    'headers = {"Authorization": f"Bearer {token}"}',
    "Never commit a password or a token to the repository.",
    "The token is refreshed every hour.",
    "Password: ask the team lead for it.",
    "Use Bearer authentication, and pass --token to the command.",
    "git@github.com:owner/repo.git and ssh://git@example.com:22/repo",
    "https://example.com/docs?page=2&sort=key",
    "pip install sk-learn-compatible-estimators",
    "docker run -u 1000:1000 -p 8080:80 image; mkdir -p build",
    "docker login --password-stdin registry.example.com",
    f"-----BEGIN PUBLIC KEY-----\n{made(64)}\n-----END PUBLIC KEY-----",
    "Bash(gh auth:*) and Read(./secrets/**)",
    "Auth: OAuth2 with PKCE. Key: src/v2/main3.py",
]
LOOK_ALIKE_JSON = [
    {"max_tokens": 4096, "input_tokens": 123456, "tokenizer": "cl100k_base"},
    {"env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "32000", "ANTHROPIC_MODEL": "claude-sonnet-4-5-20250929"}},
    {"apiKeyHelper": "op read op://vault/item/field"},
    {"commit": made(40, HEX), "digest": made(64, HEX)},
    {"integrity": "sha512-" + made(86) + "=="},
    {"headers": {"Authorization": "Bearer ${TOKEN}", "Content-Type": "application/json"}},
    {"args": ["--token", "${TOKEN}", "--max-tokens", "2000", "-u", "1000:1000"]},
    {"key": "ctrl+s", "author": "Ada", "requiresToken": True, "token": ""},
    {"token_url": "https://example.com/oauth/token", "credentials": "./sa.json"},
    {"enabledPlugins": {"secret-scanner@tools": True}},
]
SECRETS = [secret for secret, _ in (*IN_TEXT, *IN_JSON)]
