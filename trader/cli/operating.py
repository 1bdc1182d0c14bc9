"""`trader doctor`, and `start`, which the container runs."""

from typing import Annotated

import typer

from trader.cli.options import CaptureFile, save


def doctor(
    alert: Annotated[bool, typer.Option("--alert", help="Also send a test alert.")] = False,
    capture: CaptureFile = None,
) -> None:
    """Check everything that live trading needs, and say how to fix it. Places no order."""
    from trader.findings import Finding, Health, failed
    from trader.logs import redact
    from trader.ops.doctor.capture import Recorder
    from trader.ops.doctor.diagnosis import diagnose
    from trader.ops.doctor.local import try_alerts
    from trader.settings import load_settings
    from wire.clock import SystemClock
    from wire.errors import BadInput

    colours = {Health.OK: "green", Health.WARNING: "yellow", Health.FAILED: "red"}

    def show(finding: Finding) -> Finding:
        mark = typer.style(f"{finding.health:<12}", colours.get(finding.health))
        typer.echo(f"{mark} {finding.check:<14} {redact(finding.words)}")
        return finding

    try:
        settings = load_settings()
    except BadInput as problem:
        show(failed("settings", problem))
        typer.echo("Correct that in the environment or in .env. The other checks depend on it.")
        raise typer.Exit(2) from None
    show(Finding("settings", Health.OK, "Every one is known and can be read."))
    recorder = Recorder(settings, SystemClock().now())
    findings = [show(finding) for finding in diagnose(settings, recorder.hear if capture else None)]
    if capture:
        save(capture, recorder.capture(findings))
        typer.echo(f"Saved the replies in {capture}, without keys, ids, balances or what the account holds.")
    if alert:
        findings.append(show(try_alerts(settings)))
    if faults := [finding for finding in findings if finding.health is Health.FAILED]:
        raise typer.Exit(2 if any(fault.bad_input for fault in faults) else 1)


def start(context: typer.Context) -> None:
    """Do the job that TRADER_ROLE names: run, tick or serve."""
    from trader.ops.scheduler import on_duty

    with on_duty(resident=False) as (settings, _):
        role = settings.trader_role
    context.find_root().command.main([role], prog_name="trader")
