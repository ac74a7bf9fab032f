from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def handoff() -> None:
    """See the handoffs between agents."""
