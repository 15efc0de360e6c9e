"""Safeguards that code commonly takes, with the words that people use for them when they name no code."""

from __future__ import annotations

from decisis.store.words import stem

# Words in the code: words in the prose.
_PRACTICES = """
auth authenticate authorize login logged require permission role admin staff forbidden unauthorized: sign signin
    access allowed anonymous privilege only member
owner tenant org organization account: own belong customer another other scoped isolation cross someone else
verify signature hmac: prove genuine forged tamper authentic signed really origin sender
digest timing constant subtle: time compare comparison leak guess same equal
validate check ensure assert valid schema: reject refuse trust untrusted malformed input
csrf xsrf samesite: forgery cross site form
cors origin origins allowlist whitelist allowed: site domain wildcard browser trusted host list
escape sanitize sanitized purify clean quote encode bleach: markup html xss script inject injection text plain untrusted
tls ssl https secure hsts sslmode: encrypt encrypted certificate cert plaintext plain transit connection wire
encrypt encrypted encryption kms cipher: rest plaintext unreadable
httponly: script javascript cookie read
hash hashed sha256 sha256sum checksum shasum gpg digest: integrity fingerprint tamper plaintext download known
secrets urandom securerandom crypto random nonce salt: guess guessable unpredictable predictable fresh
mask masked redact scrub anonymize anonymise: hide personal pii sensitive secret leak private last digit
resolve realpath canonicalize normalize basename startswith prefix relative: traversal escape outside inside within
    folder directory
0o600 0600 600 0o700 700 chmod umask: owner readable permission private nobody else
automerge approval reviewers manual: merge merged review person human automatic automatically button hand
user nonroot runas: root superuser privilege unprivileged
privileged escalation capabilities readonly: privilege root writable
acl public private block: internet world exposed anonymous
bind listen host localhost loopback 127: interface exposed reachable local network outside
lock rlock mutex synchronized semaphore flock atomic exclusive: concurrent race thread goroutine simultaneous overlap
    parallel together once time
concurrency forbid singleton: overlap simultaneous parallel once
transaction atomic begin tx rollback commit: together partial half both neither nothing succeed fail
rename replace tmp temp temporary: atomic atomically scratch swap half partial place overwrite crash truncated
flush fsync sync: durable disk persist power crash acknowledged
idempotency idempotent dedupe dedup seen processed unique conflict distinct exists nx: twice duplicate double once
    repeat again replay same two
version etag: stale concurrent overwrite optimistic lost
retry retries attempt attempts tries: try again give transient times
backoff jitter sleep delay: wait longer pause herd exponential random spread hammer
timeout deadline: wait hang forever give long stall slow bound
debounce: pause typing keystroke wait stop burst quiet
throttle limiter ratelimit rate: flood brute abuse quota fast minute second hammer
semaphore limit workers concurrency pool parallel threads: simultaneous flight once many
limit max maximum cap min clamp capacity: most ceiling bound bounded exceed unbounded large big huge size many grow
min minimum: least floor shortest fewer short
len length size bytes: large big long huge oversized
channel bounded maxsize buffer queue: capacity backpressure fixed unbounded slow grow
bzero zeroize memset: wipe wiped zero erase scrub
page paginate pagination cursor batch chunk stream iterator: whole memory once everything piece
ttl expire expires expiry exp age lifetime: last valid live old stale forever short hour minute
retention mtime prune days: keep kept retain old year month history
cache cached memo lru: reuse remember recompute
invalidate evict: stale refresh old
close release free dispose defer finally cleanup disconnect unsubscribe cancel clear trap: leak open unmount behind
    tidy afterwards
shutdown drain graceful grace sigterm prestop: stop finish flight terminate exit cut
ctx context cancel signal abort: cancellation cancelled
recover catch except rescue: crash panic survive continue
errexit pipefail set euo eu: fail failure stop error abort first
deleted archived soft inactive tombstone: mark hidden erase gone remove restore
deletion protection prevent destroy restrict: protected delete deleted accident
backup dump snapshot pg: copy restore rollback
migrate migration alembic flyway upgrade: schema change
unsubscribed consent opt opted optout suppressed: permission agree agreed marketing newsletter
sort sorted order ordering: deterministic stable reproducible alphabetical same churn predictable oldest newest
seed state: reproducible deterministic repeatable same
utc timezone tz aware zone: local dst daylight
scan clamav antivirus quarantine: virus malware infected
dtd doctype entities xxe: entity external declaration
split: test holdout leak
monotonic instant elapsed nanotime: clock wall jump ntp elapsed
lower lowercase casefold tolower: case insensitive capital upper
strip trim: whitespace space padding
utf8 utf encoding charset: unicode accent character
be endian htonl htons ntohl: significant network order
checked saturating overflow: wrap wraparound
round quantize decimal: rounding cent penny half
copy clone deepcopy freeze frozen unmodifiable: mutate mutation modify caller original shared immutable defensive
null nil none empty blank: missing absent required
replicas replica: copies copy instance pod
unavailable surge rolling disruption: downtime deploy rollout down
readiness liveness probe healthcheck health: traffic ready healthy
memory mem: ram oom
debug verbose: traceback trace internals production
strict: loose check type
dry: preview pretend
confirm prompt: ask confirmation
audit: trail record trace
ack acknowledge: confirm processed lost
await join wait: finish complete done
outline focus aria alt label: keyboard screen reader accessible visible
noopener noreferrer: tab opener external link
frozen locked ci immutable: lockfile reproducible exact
prefetch related eager include: query queries
concurrently: lock blocking online
check constraint: negative zero positive
references foreign: orphan exist parent
db postgres mysql database: database
send publish emit notify deliver dispatch enqueue: available email mail announce tell event message
save write store persist insert update: record row
delete remove purge destroy unlink rm: erase wipe
tar unzip extract: unpack archive
charge pay capture: payment money card bill
"""
# The last rows are plain actions, which stand for nothing that protects.
_ACTIONS = 6

_ROWS = [
    ({stem(word) for word in code.split()}, {stem(word) for word in f"{code} {prose}".split()})
    for code, prose in (line.split(": ") for line in _PRACTICES.strip().replace("\n    ", " ").split("\n"))
]
_ORDINARY = "user account host set state version context ctx len length size bytes page include related label order "
_ORDINARY += "null nil none empty be days age public private block time copy replace wait join clear check ci pg"
SAFEGUARDS = {root for code, _ in _ROWS[:-_ACTIONS] for root in code} - {stem(word) for word in _ORDINARY.split()}


def suggested(roots: dict[str, float]) -> dict[str, float]:
    """The code words that weighted prose words point to. Several words for one practice point harder than one."""
    found: dict[str, float] = {}
    for code, prose in _ROWS:
        if not prose.isdisjoint(roots):
            hits = sorted((weight for root, weight in roots.items() if root in prose), reverse=True)
            weight = min(1.3, 0.6 * hits[0] + 0.35 * sum(hits[1:]))
            found.update({root: max(weight, found.get(root, 0)) for root in code})
    return found
