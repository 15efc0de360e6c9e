"""General programming knowledge that prose leans on: rival libraries and well-known names."""

from __future__ import annotations

from functools import lru_cache

from decisis.guard.code.terms import plain

# Libraries of which a project picks one, by language. Choosing one turns the others down.
_RIVALS = """
python: requests httpx aiohttp urllib.request urllib3 http.client pycurl
python: arrow pendulum dateutil maya
python: zoneinfo pytz
python: orjson ujson simplejson rapidjson
python: sqlalchemy peewee tortoise pony
python: psycopg psycopg2 asyncpg pg8000
python: flask fastapi django bottle tornado sanic falcon
python: pytest unittest nose
python: click argparse typer docopt fire optparse
python: structlog loguru
python: pydantic marshmallow attrs cerberus
python: pandas polars dask modin
python: celery rq dramatiq huey
python: torch tensorflow jax keras
python: matplotlib plotly bokeh altair
python: cryptography pycrypto pycryptodome
python: jinja2 mako chameleon
python: asyncio trio gevent twisted
js: fetch axios got ky superagent node-fetch XMLHttpRequest
js: date-fns moment dayjs luxon
js: lodash underscore ramda
js: zod yup joi ajv valibot superstruct
js: redux zustand mobx recoil jotai
js: jest vitest mocha jasmine ava
js: express koa fastify hapi
js: prisma typeorm sequelize knex drizzle-orm mongoose
js: pino winston bunyan log4js
js: styled-components @emotion tailwindcss
js: react-query swr
js: playwright cypress puppeteer
js: commander yargs minimist
go: slog logrus zap zerolog glog
go: gin echo fiber chi gorilla/mux
go: gorm sqlx ent
go: cobra urfave/cli kingpin
rust: tokio async-std smol
rust: reqwest ureq isahc surf
rust: rustls openssl native-tls
rust: anyhow eyre
rust: diesel sqlx sea-orm
rust: axum actix-web rocket warp
rust: chrono jiff
c: jackson gson fastjson org.json moshi
c: slf4j log4j java.util.logging
c: java.time org.joda
c: okhttp3 retrofit2 java.net.http org.apache.http
c: System.Text.Json Newtonsoft.Json
c: Serilog NLog log4net
shell: npm yarn pnpm bun
"""
# Things that can stand in for each other, though a project may well use several.
_KIN = """
bcrypt argon2 scrypt pbkdf2 md5 sha1 sha256 sha512 blake2b blake3 crc32
json pickle marshal yaml msgpack protobuf shelve dill xml
HashMap BTreeMap IndexMap TreeMap LinkedHashMap ConcurrentHashMap HashSet BTreeSet Hashtable unordered_map
float double Decimal BigDecimal f32 f64 float32 float64 parseFloat
random secrets urandom Math.random SecureRandom Random math/rand crypto/rand
Instant LocalDateTime ZonedDateTime OffsetDateTime Date Calendar SimpleDateFormat utcnow
monotonic perf_counter nanoTime currentTimeMillis steady_clock system_clock
ECB CBC GCM CTR DES RC4 AES
HS256 RS256 ES256
localStorage sessionStorage indexedDB
sqlite sqlite3 postgres postgresql mysql mongodb redis memcached
alpine debian ubuntu distroless
strcpy strncpy strlcpy sprintf snprintf gets fgets strcat malloc calloc
eval exec
memset bzero explicit_bzero memcmp memcpy
shared_ptr unique_ptr auto_ptr
textContent innerText innerHTML
execFile spawn execSync
"""
# Keywords and built-ins that read like ordinary words.
BUILTINS = frozenset(
    "unsafe eval exec goto var any print println panic unwrap expect assert sudo float double global sleep alert "
    "debugger latest system printf recover reflect lombok jquery".split()
)
# Known names that are also ordinary words, and count only where the sentence picks or refuses them.
AMBIGUOUS = BUILTINS | frozenset(
    "requests arrow maya pony bottle falcon nose click fire attrs trio twisted fetch got moment underscore express "
    "commander zap gin echo fiber chi ent surf anyhow rocket warp bun random secrets date calendar gets marshal "
    "shelve instant cryptography torch jest yarn".split()
)
# Other spellings of the same mistake, which a ban on the first also covers.
_EQUIVALENTS = """
python: pickle cPickle dill shelve
python: yaml.load yaml.unsafe_load yaml.full_load yaml.load_all
python: shell=True os.system os.popen
python: print pprint sys.stdout.write
python: eval exec
python: utcnow utcfromtimestamp
js: eval Function(
js: innerHTML outerHTML insertAdjacentHTML dangerouslySetInnerHTML document.write
js: dangerouslySetInnerHTML innerHTML outerHTML insertAdjacentHTML
js: localStorage sessionStorage
js: lodash lodash-es
js: redux @reduxjs/toolkit react-redux
js: styled-components @emotion
rust: openssl openssl-sys
rust: native-tls tokio-native-tls hyper-tls
js: moment moment-timezone
js: console.log console.debug console.info
js: exec execSync
go: fmt.Println fmt.Printf fmt.Print
go: http.DefaultClient http.Get http.Post
go: log.Fatal log.Fatalf log.Fatalln
rust: println print dbg
c: System.out.println System.out System.err
c: System.out System.err
c: .Result .GetResult(
c: DateTime.Now DateTime.Today
c: sprintf vsprintf
c: malloc calloc realloc
"""
# A manifest speaks for its language.
_SPELLED_IN = {
    "python:": ("python", "toml"),
    "js:": ("js", "json"),
    "rust:": ("rust", "toml"),
    "go:": ("go",),
    "c:": ("c",),
}
# Tools with many uses, which a decision turns down for one purpose and not for the whole file.
GENERAL = frozenset("hashmap hashset treemap hashtable unorderedmap memset memcmp memcpy %v %s relaxed sha256".split())
MONEY = (
    "amount",
    "price",
    "cost",
    "fee",
    "total",
    "balance",
    "money",
    "cents",
    "dollars",
    "usd",
    "eur",
    "tax",
    "refund",
)
FRACTIONAL = ("float", "double", "f32", "f64", "float32", "float64", "parseFloat", "Decimal", "BigDecimal")

RIVALS = [(line.split(": ")[0], line.split(": ")[1].split()) for line in _RIVALS.strip().split("\n")]
_GROUPS = [names for _, names in RIVALS] + [line.split() for line in _KIN.strip().split("\n")]


@lru_cache(20_000)
def key(name: str) -> str:
    """`Day.js`, `dayjs` and `day-js` are one name."""
    return plain(name).replace(".", "").replace(" ", "").removesuffix("()")


KNOWN = {key(name): name for names in reversed(_GROUPS) for name in names} | {name: name for name in BUILTINS}


_KEYS = [set(map(key, names)) for names in _GROUPS]


def kin(name: str) -> set[str]:
    """The keys of what could stand in for a name."""
    own = key(name)
    return {other for keys in _KEYS if own in keys for other in keys} - {own}


def equivalents(name: str, languages: set[str]) -> list[str]:
    rows = (line.split() for line in _EQUIVALENTS.strip().split("\n"))
    return [
        other
        for row in rows
        if not languages.isdisjoint(_SPELLED_IN[row[0]]) and key(row[1]) == key(name)
        for other in row[2:]
    ]
