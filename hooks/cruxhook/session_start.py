"""SessionStart: tell the agent what is remembered about its project."""

from cruxhook import config, daemon
from cruxhook.event import Event, context_reply
from cruxhook.limits import HookError
from cruxhook.project import identify

DEFAULT_BUDGET, MIN_BUDGET, MAX_BUDGET = 800, 100, 2400

STARTING = (
    "Crux memory is starting in the background, so this project's stored notes are not loaded yet. "
    "In a few seconds the crux tools will answer: call query_facts to recall them."
)


def run(event: Event) -> str:
    request: dict[str, object] = {**identify(event.cwd(), event.problems), "token_budget": _budget(event.problems)}
    if event.text("source") == "compact" and (session := event.recovery_session()):
        request["recover_session"] = session
    try:
        text = daemon.call("POST", "/v1/projects/brief", request).get("text")
    except daemon.Starting as starting:
        raise HookError(str(starting), context_reply("SessionStart", STARTING)) from None
    if not isinstance(text, str):
        raise HookError(f"What answers at {config.daemon_url()} did not send a project brief.")
    return context_reply("SessionStart", text)


def _budget(problems: list[str]) -> int:
    try:
        return max(MIN_BUDGET, min(MAX_BUDGET, int(config.setting("CRUX_HOOK_TOKEN_BUDGET") or DEFAULT_BUDGET)))
    except ValueError:
        problems.append(f"CRUX_HOOK_TOKEN_BUDGET is not a whole number, so {DEFAULT_BUDGET} was used.")
        return DEFAULT_BUDGET
