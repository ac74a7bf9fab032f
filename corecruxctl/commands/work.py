from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def work() -> None:
    """Track work items, and decide their gates."""
