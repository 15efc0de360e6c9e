"""The examples in each command's help. Each belongs to the command that it runs, and a test parses them all."""

EXAMPLES = """
init
init --shared --test-command "pytest -q" -y
demo
setup
setup --client claude-code --dry-run
adopt
adopt --dry-run --limit 10
genesis
genesis --notes ~/vault --commits 500
triage
dashboard
dashboard --write --port 8800
inbox
inbox show E4f2a
inbox uphold E4f2a
inbox allow E4f2a --reason "A checksum, not a password"
inbox replace E4f2a "Use argon2 for password hashing"
inbox false-alarm E4f2a --reason "A test fixture"
inbox restore E4f2a
inbox approve E9c01
inbox choose M7c2e 2
inbox accept P7k2m P3xq9 --lock
inbox reject P7k2m
inbox failures
decide "Use bcrypt for passwords" --why "md5 is broken" -f auth.py --lock
decide "Retry at most 3 times" -f pay.py --rule "value MAX_ATTEMPTS <= 3"
amend D7K2M --file "auth/**" --tag security
lock D7K2M
unlock D7K2M --reason "Moving to argon2"
reaffirm D7K2M
outdate D7K2M --reason "The feature is gone"
outdate D7K2M --undo
supersede D7K2M "Use argon2 for passwords" --reason "It resists GPUs"
list
list --locked --file src/auth.py
show D7K2M
search password hashing
rules D7K2M
rules D7K2M --add "forbid sha1" --drop 2
adr list --status proposed
adr show 7
adr create "Use Postgres" -d "Orders live in Postgres." -f "db/**"
adr accept 7
adr reject 7 --reason "SQLite is enough"
adr supersede 7 "Use CockroachDB" --reason "We need several regions"
adr promote D7K2M
adr renumber docs/adr/0007-use-postgres.md
fence add billing.py:write_ledger --why "The bank rejects batches" --lock
fence add legacy.py --no-constraint --by "the payments team"
fence list billing.py
fence lock billing.py:write_ledger
fence unlock billing.py:write_ledger --reason "The bank takes batches now"
fence move billing.py:write_ledger bank/ledger.py:write
fence remove billing.py:write_ledger
query refund --kind prompt --since 2d
query E4f2a
replay --since 2h
replay --sessions
replay --at E4f2a --file src/pay.py
chronicle refunds
chronicle --add "Moved refunds to the queue" --body "They timed out."
why src/pay.py:42
trace src/pay.py:42
impact E4f2a
revive
verify --strict
score
audit
bisect --test "pytest -q tests/test_pay.py"
undo src/pay.py --dry-run
undo --session 7f3a91c2 --keep "docs/**"
recover
recover last
canon
roadmap
roadmap show 3
roadmap add "Refunds" --priority high --after 2
roadmap start 3
roadmap next "Write the refund tests"
roadmap status blocked --blocker "Waiting for the bank's sandbox"
roadmap complete 3 --decision D7K2M --tests "pytest -q passed"
roadmap tested 3 "pytest -q passed"
roadmap edit 4 --name "Partial refunds"
roadmap queue 5 --position 1
roadmap defer 4 --reason "After the launch"
roadmap remove 4
roadmap import phases.yaml
feature create partial-refunds
feature list
module create billing
module list
doctor
doctor --fix
check
check --base origin/main --format github
hooks status
hooks install
hooks sync
hooks workflow
hooks uninstall
validate
sentinel
notes
notes cards
context find "let customers pay an invoice in parts"
context add Billing --purpose "Invoices and refunds" --start billing/pay.py
lesson add "Run the migrations before the tests" --always
lesson add "Build indexes concurrently" --area Database -f "db/**"
lesson list --area Database
skills list
skills install
skills induce --apply
skills retire K3M9Q
memory sessions
memory rules src/pay.py
index --full
graph show src/pay.py
graph impact src/pay.py
graph dependents src/pay.py charge
graph callers src/pay.py charge
graph callees src/pay.py charge
graph tests src/pay.py
graph symbols src/pay.py
graph code src/pay.py charge
graph heat --days 30
playbook
watch start
watch status
watch stop
proxy mcp -- python -m my_server
proxy llm --upstream https://api.anthropic.com
import memory.zip --dry-run
import ../old-project/.causadb
export memory.zip
export -o audit.html
export --format otel --since 1d
ledger push
ledger push origin --dry-run
ledger pull
ledger list
ledger forget 3fa9c1
purge --file .env --dry-run
purge --older-than 90
gc
mcp
mcp --transport streamable-http --port 8000
mcp add github
hook claude-code
document read ACTION_PLAN
document write ACTION_PLAN plan.json
sync
sync --restore
clean
clean --ghosts --dry-run
untrack
uninstall
reset
completion bash
help
help fence add
""".strip().splitlines()
_MOST = 5


def examples(path: str) -> list[str]:
    """Those of a command such as "fence add". A group shows its first few."""
    return [f"decisis {line}" for line in EXAMPLES if f"{line} ".startswith(f"{path} ")][:_MOST]
