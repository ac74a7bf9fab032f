from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def engram() -> None:
    """Keep the procedures that agents start with."""
