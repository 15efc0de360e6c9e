"""Made-up secrets in the shapes that people paste, put together here so that no scanner takes one for real."""

import random
import string

_DASHES = "-" * 5


def noise(seed, length=32, letters=string.ascii_letters + string.digits):
    """The same for each seed, and always with digits among its first characters."""
    drawn = random.Random(seed).choices(letters, k=length)
    drawn[2], drawn[5] = "7", "3"
    return "".join(drawn)


def pem(body, kind="RSA "):
    return f"{_DASHES}BEGIN {kind}PRIVATE KEY{_DASHES}\n{body}\n{_DASHES}END {kind}PRIVATE KEY{_DASHES}"


_STARTS = """gh|p_ gh|s_ github|_pat_11 gl|pat- xo|xb-12345- xa|pp-1- s|k- s|k-ant-api03- s|k-proj- sk|_live_ wh|sec_
    AI|za np|m_ h|f_ py|pi-Ag ya|29. hv|s. GOC|SPX- dckr|_pat_ dop|_v1_ shp|at_ lin|_api_ gs|k_ xa|i-
    sb|p_ ts|key-auth- da|pi sq0|atp- AT|ATT3 PM|AK- 123456789:|AA"""
# Each has `@@` where the secret goes.
TOKENS = [start.replace("|", "") + "@@" for start in _STARTS.split()]
TOKENS += ["S" + "G.@@.@@", "ey" + "J@@.ey" + "J@@.@@"]
TOKENS += ["https://hooks.slack" + ".com/services/T0/B0/@@"]
TOKENS += ["https://discord" + ".com/api/webhooks/1/@@"]
TOKENS += ["AK" + "IA" + "X" * 16 + ",@@@@"]
NAMED = r"""
postgres://app:@@@db.example/x
redis://:@@@cache.example
https://@@@git.example/shop.git
https://files.example/a?sv=1&sig=@@
https://api.example/v1?key=@@
https://api.example/v1?access_token=@@&page=2
Authorization: Bearer @@
Authorization: Basic @@==
Authorization: token @@
curl -H 'X-Api-Key: @@' api.example
curl -s -u admin:@@ api.example
Cookie: theme=dark; session=@@
mysql -u root -p@@ shop
sshpass -p @@ ssh host
docker login -u me -p @@
redis-cli -a @@ ping
tool --api-key @@
tool --token=@@
aws configure set aws_secret_access_key @@
export AWS_SECRET_ACCESS_KEY=@@
sh -c "DB_PASSWORD=@@"
SECRET_KEY_BASE=@@
STRIPE_KEY=@@
API_TOKEN_PROD=@@
ENV DB_PASSWORD @@
TOKEN ?= @@
password: @@
db.password=@@
password: str = "@@"
const apiKey: string = '@@';
const token = `@@`;
let secret: &str = "@@";
token := "@@"
SECRET = b"@@"
signing_key = "@@"
'password' => '@@',
config["password"] = "@@"
define('DB_PASSWORD', '@@');
client.setPassword("@@");
os.environ.get("API_KEY", "@@")
<password>@@</password>
<add key="ApiToken" value="@@"/>
{"auth": "@@"}
Server=db;Uid=sa;Pwd=@@;
machine git.example login me password @@
//registry.example/:_authToken=@@
CREATE USER app IDENTIFIED BY '@@';
ALTER ROLE app WITH PASSWORD '@@';
the API key is @@
set the password to @@ please
**Password:** `@@`
| password | @@ |
the db password for staging is @@
here is the key for prod: @@
use @@ as the password
our admin pw is @@
SIGNING_SALT=@@
ENV STRIPE_KEY @@
#define WIFI_PSK "@@"
requirepass @@
keytool -storepass @@ -list
openssl enc -pass pass:@@
mongosh -u admin -p @@
sqlcmd -S db -U sa -P @@
htpasswd -b .htpasswd bob @@
echo @@ | docker login --password-stdin
gh secret set DEPLOY --body @@
kubectl create secret generic db --from-literal=url=@@
requests.get(url, auth=("bob", "@@"))
smtp.login(user, "@@")
""".strip().split("\n")
SHAPES = [*TOKENS, *NAMED, "- name: DB_PASSWORD\n  value: @@", "password\t=\t@@", pem("@@"), pem("@@", "OPENSSH ")]
SHAPES += ["@@\n" + pem("@@").partition("\n")[2]]
SHAPES += ["password: |\n  @@", 'SECRET_KEY = (\n    "@@"\n)', 'variable "db_password" {\n  default = "@@"\n}']
SHAPES += ["Your new API key:\n@@", "\x1b[32mAPI_KEY\x1b[0m=\x1b[1m@@\x1b[0m"]
