from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def ops() -> None:
    """See the daemon's errors, health and token use."""
