"""Stop: feed the daemon's prompt-cache clock where the status line is the user's own. It prints nothing.

Output would force another turn, and the agent waits for this hook, so the work is left to a detached process.
"""

from cruxhook.event import Event
from cruxhook.statusline import start_refresh


def run(event: Event) -> str:
    session, transcript = event.text("session_id"), event.text("transcript_path")
    if session and transcript:
        start_refresh(session, transcript, {}, feed_only=True)
    return ""
