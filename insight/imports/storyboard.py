"""A session told from the ledger, turn by turn, under the keys that CausaDB's `recover` uses."""

from collections.abc import Iterator

from decisis.insight.imports.intake import Preview
from decisis.insight.imports.recover import Recovery, client_name
from decisis.insight.imports.values import Table, amount, count, loads, prose, seconds, table, text
from decisis.store.errors import Invalid, NotFound
from decisis.store.events import Events
from decisis.store.nested import dig, strings
from decisis.store.words import shorten

Rows = list[tuple[Table, Table]]  # events, each with its content
_PREVIEWED = 20


class Sessions:
    """Those in the ledger, with any events that are `unsaved` yet."""

    def __init__(self, events: Events, tool: str = "", unsaved: dict[str, Rows] | None = None) -> None:
        self._events, self._unsaved, tool = events, unsaved or {}, client_name(tool)
        known = {row["session"]: (row["ended"], row["agent"]) for row in events.sessions()}
        known |= {name: (rows[-1][0]["at"], rows[-1][0]["agent"]) for name, rows in self._unsaved.items()}
        self.names = [
            name for name in sorted(known, key=known.__getitem__, reverse=True) if tool in ("", known[name][1])
        ]

    def tell(self, name: str) -> Table:
        """By id, by a start that only one id has, or "last"."""
        found = [name] if name in self.names else [n for n in self.names if n.lower().startswith(name.lower())]
        found = found or (self.names[:1] if name.lower() in ("last", "latest") else [])
        if not found:
            raise NotFound(f"This project has no session {name!r}; `decisis recover` lists its sessions.")
        if len(found) > 1:
            raise Invalid(f"{name!r} starts several session ids; type more of it.")
        return storyboard(found[0], self._rows(found[0]))

    def listing(self, limit: int) -> list[Table]:
        """Newest first."""
        return [_summary(storyboard(name, self._rows(name))) for name in self.names[:limit]]

    def search(self, words: str, limit: int) -> list[Table]:
        """The sessions that hold every word, in any letter case."""
        wanted, matches = words.casefold().split(), []
        for name in self.names:
            rows = self._rows(name)
            texts = [found for event, content in rows for found in strings([content, event["data"].get("path")])]
            folded = [found.casefold() for found in texts]
            if all(any(word in found for found in folded) for word in wanted):
                best = max(range(len(texts)), key=lambda n: sum(word in folded[n] for word in wanted), default=None)
                excerpt = "" if best is None else _excerpt(texts[best], wanted)
                matches.append({**_summary(storyboard(name, rows)), "excerpt": excerpt})
            if len(matches) == limit:
                break
        return matches

    def _rows(self, name: str) -> Rows:
        rows = [(event, self._events.content(event)) for event in self._events.find(session=name)]
        return sorted(rows + self._unsaved.get(name, []), key=lambda row: row[0]["at"])


def with_transcripts(preview: Preview, tool: str, session: str) -> Sessions:
    """Also what the newest transcripts, and the one named, hold beyond the ledger. Nothing is written."""
    recovery = Recovery(preview, tool)
    sources = recovery.changed()
    for number, (client, source) in enumerate(sources):
        if len(sources) - number <= _PREVIEWED or (session and session[:8] in source.name):
            recovery.take(client, source)
    return Sessions(preview.events, tool, preview.unsaved)


def storyboard(session: str, rows: Rows) -> Table:
    turns: list[Table] = []
    calls: list[Table] = []
    ended = {event["data"].get("call_id") for event, _ in rows if not event["data"].get("unfinished")}
    for event, content in rows:
        kind, data, said = event["kind"], event["data"], text(content, "text")
        if kind == "prompt" or (not turns and kind in ("reply", "reasoning", "stop", "tool", "command", "change")):
            asked = {"prompt": said if kind == "prompt" else "", "timestamp": event["at"], "event_id": event["id"]}
            turns.append({**asked, "assistant_response": "", "reasoning": "", "files": []})
        if kind in ("reply", "reasoning") or (kind == "stop" and said not in turns[-1]["assistant_response"]):
            field = "reasoning" if kind == "reasoning" else "assistant_response"
            if kind == "reasoning" or not turns[-1][field].endswith(said):
                turns[-1][field] = f"{turns[-1][field]}\n\n{said}".strip()
        elif kind in ("tool", "command") and not (data.get("unfinished") and data.get("call_id") in ended):
            calls.append(_call(event, content, len(turns)))
        elif kind == "change":
            turns[-1]["files"].append({"path": data.get("path"), "action": data.get("action")})
    files = [file["path"] for turn in turns for file in turn["files"]]
    # A summary imported from CausaDB names files whose changes it does not hold.
    told = [path for _, content in rows for path in prose(dig(content, "payload", "files_touched")).splitlines()]
    uses = [event["data"] for event, _ in rows if event["kind"] == "llm"]
    costs = [cost for use in uses if (cost := amount(use, "cost")) is not None]
    return {
        "session_id": session,
        "tool": next((event["agent"] for event, _ in rows if event["agent"] != "unknown"), "unknown"),
        "started": rows[0][0]["at"],
        "duration_s": round(seconds(rows[-1][0]["at"]) - seconds(rows[0][0]["at"]), 3),
        "turn_count": len(turns),
        "turns": turns,
        "tool_calls": calls,
        "files_touched": list(dict.fromkeys(files + told)),
        "tests": [
            {"command": text(c, "command"), "passed": e["data"].get("passed")} for e, c in rows if e["kind"] == "test"
        ],
        "commits": [event["data"].get("commit") for event, _ in rows if event["kind"] == "commit"],
        "decisions": [found for event, content in rows for found in _decisions(event, content)],
        "errors": [call for call in calls if call["failed"]],
        "tokens_used": sum(count(use, "tokens_in") + count(use, "tokens_out") for use in uses) if uses else None,
        "cost": round(sum(costs), 8) if costs else None,
    }


def _call(event: Table, content: Table, turn: int) -> Table:
    data, command = event["data"], text(content, "command") or text(content, "arguments", "command")
    return {
        "tool_name": text(data, "tool") or "shell",
        "input": command or text(data, "path") or content.get("arguments", ""),
        "result": shorten(str(content.get("output") or content.get("result") or ""), 300),
        "failed": bool(data.get("failed") or data.get("exit")),
        **{name: data[name] for name in ("exit", "unfinished") if name in data},
        "turn": turn,
        "timestamp": event["at"],
        "event_id": event["id"],
    }


def _decisions(event: Table, content: Table) -> Iterator[str]:
    """Only what was recorded as one. Nothing is guessed from wording."""
    if event["kind"] == "decision":
        lines = (loads(line) if isinstance(line, str) else line for line in content.get("lines", ()))
        yield from filter(None, (text(line, "decision") for line in lines))
    elif text(event, "data", "tool").endswith("record_decision") and not event["data"].get("failed"):
        arguments = table(content, "arguments") or loads(content.get("arguments"))
        yield from filter(None, [text(arguments, "decision")])


def _summary(story: Table) -> Table:
    prompt = next((turn["prompt"] for turn in story["turns"] if turn["prompt"]), "")
    facts = {name: story[name] for name in ("session_id", "tool", "started", "turn_count", "tokens_used")}
    return {**facts, "files": len(story["files_touched"]), "prompt": shorten(prompt, 200)}


def _excerpt(found: str, words: list[str]) -> str:
    start = max(0, min((at for word in words if (at := found.casefold().find(word)) >= 0), default=0) - 60)
    return ("…" if start else "") + shorten(found[start : start + 400], 200)
