"""`corecruxctl session`"""

from corecruxctl.commands.options import new_app
from corecruxctl.commands.session_cost import cost

app = new_app()


@app.callback()
def session() -> None:
    """Carry a piece of work's state between machines."""


app.command()(cost)
