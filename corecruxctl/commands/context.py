"""`corecruxctl context`"""

from pathlib import Path
from typing import Annotated

import typer

from corecruxctl.commands.memory_export import DataDir, Private, Reserved, Since, Tenant, report
from corecruxctl.commands.options import DryRun, Json, Token, Url, Yes, new_app
from corecruxctl.output import confirm, note, print_fields, print_json, say

app = new_app()


@app.callback()
def context() -> None:
    """Export memory together with its proof, and verify such an export."""


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The folder to write three files to.")],
    since: Since = None,
    tenant: Tenant = None,
    include_private: Private = False,
    include_reserved: Reserved = False,
    data_dir: DataDir = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    url: Url = None,
    token: Token = None,
    as_json: Json = False,
) -> None:
    """Write a pack, the journal entries behind it, and a signed manifest of the two."""
    from corecruxctl.client.target import store_at
    from corecruxctl.exports import Exporter
    from corecruxd.wire.transfer import CONTEXT_FILES, ExportPack

    out = out.expanduser()
    if not dry_run and any((out / name).exists() for name in CONTEXT_FILES):
        confirm(f"Replace the export in {out}?", yes=yes)
    request = ExportPack(since=since, include_private=include_private, include_reserved=include_reserved)
    with store_at(url, token, data_dir, timeout=600) as store:
        exporter = Exporter(store, request, tenant)
        report(exporter.preview() if dry_run else exporter.save_context(out), out, as_json)


@app.command()
def verify(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `context export` wrote.")],
    expect_pubkey_hex: Annotated[
        str | None,
        typer.Option(metavar="HEX", help="Fail unless this key signed it. Default: CRUX_CONTEXT_VERIFY_PASSPORT_HEX."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a context export's hashes and signatures, without a daemon. Exits 1 if anything is wrong."""
    import os

    from corecruxd import offline

    if expect_pubkey_hex is None:
        expect_pubkey_hex = os.environ.get("CRUX_CONTEXT_VERIFY_PASSPORT_HEX") or None
    verdict = offline.verify_context(directory.expanduser(), expect_pubkey_hex)
    if as_json:
        print_json(verdict)
    else:
        say(f"{directory} {'verifies' if verdict.ok else 'does NOT verify'}.")
        signer = [("Signer", verdict.passport_fpr), ("Public key", verdict.public_key_hex)]
        print_fields([*signer, ("Pin", verdict.signer_pin), ("Trust", verdict.trust_label)])
        for failure in verdict.failures:
            say(f"- {failure}")
        if verdict.ok and verdict.signer_pin == "unpinned":
            note("Anyone can sign an export. To know who did, pass their key as --expect-pubkey-hex.")
    if not verdict.ok:
        raise typer.Exit(1)
