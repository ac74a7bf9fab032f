from corecruxctl.commands.options import new_app

app = new_app()


@app.callback()
def feature() -> None:
    """See capabilities, their coverage and their audits."""
