from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def runs() -> None:
    """Runbooks."""
